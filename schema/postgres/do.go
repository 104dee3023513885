package postgres

import (
	"slices"
	"strings"

	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/schema/internal/build"
	"github.com/twdb/twdb/schema/internal/script"
)

// do reads a DO block. Migrations use these to make DDL conditional, nearly always on whether it
// would succeed, so each statement inside is applied if it can be.
func (r *reader) do(head script.Head) {
	i := slices.IndexFunc(head.Rest, func(t script.Token) bool {
		return t.Kind == script.String && !strings.Contains(t.Text[:1]+t.Value(), "'plpgsql")
	})
	if i < 0 {
		r.Unknown()
		return
	}
	block, quoted := r.Current, head.Rest[i]
	body := quoted.Value()
	offset := quoted.Offset + max(0, strings.Index(quoted.Text, body))
	var edits []script.Edit
	for _, piece := range script.Lex(body, expr.Postgres).Split(";") {
		tokens := withoutControl(piece)
		if len(tokens) == 0 {
			continue
		}
		start, end := tokens.Span()
		r.Current, r.Tentative = &script.Statement{Text: body[start:end], Pos: block.PosAt(offset + start)}, true
		result := r.inBlock()
		if result == leaveOut {
			r.LeaveOut()
		}
		if result == leaveOut || r.DropsOthers(r.Current.Tokens.Head()) && !tokens.At(1).Is("table") {
			edits = append(edits, tokens.Replace("NULL"))
		}
	}
	r.Current, r.Tentative = block, false
	if len(edits) == 0 {
		r.Keep()
		return
	}
	r.Keep(head.Rest[i : i+1].Replace("E'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(script.Apply(body, edits)) + "'"))
}

// withoutControl strips the PL/pgSQL that may stand before a statement.
func withoutControl(tokens script.Tokens) script.Tokens {
	for {
		switch first := tokens.At(0); {
		case first.Is("begin", "else", "exception", "loop"):
			tokens = tokens[1:]
		case first.Is("if", "elsif", "elseif", "when", "case") && tokens.Find("then") > 0:
			tokens = tokens[tokens.Find("then")+1:]
		case first.Is("for", "foreach", "while") && tokens.Find("loop") > 0:
			tokens = tokens[tokens.Find("loop")+1:]
		case first.Is("declare") && tokens.At(1).Is("begin"):
			tokens = tokens[2:]
		default:
			return tokens
		}
	}
}

// inBlock applies the current statement, which is one of a block's.
func (r *reader) inBlock() verdict {
	s := r.Current
	s.Tokens = script.Lex(s.Text, expr.Postgres)
	switch head := s.Tokens.Head(); {
	case head.Verb == "execute":
		return r.execute(head.Rest)
	case slices.Contains([]string{"create", "alter", "drop", "grant", "revoke", "comment", "reassign"}, head.Verb) && head.Rest.At(0).Kind != script.Symbol:
		result := r.interpret(head)
		r.Note(head)
		return result
	}
	r.Run(s.Tokens)
	return run
}

// execute reads the EXECUTE of a constant. Of a computed string, it can tell only how that begins.
func (r *reader) execute(tokens script.Tokens) verdict {
	if len(tokens) == 1 && tokens[0].Kind == script.String {
		r.Current.Text = strings.TrimRight(tokens[0].Value(), "; \n")
		return r.inBlock()
	}
	var text strings.Builder
	for _, t := range tokens {
		if t.Kind == script.String {
			text.WriteString(t.Value() + " x ")
		}
	}
	known := script.Lex(text.String(), expr.Postgres)
	switch head := known.Head(); {
	case build.Outside(head) || known.Has("owner", "to"):
		return leaveOut
	case head.Verb == "drop" && head.Object != "table": // of a schema's own leftovers, as a rule
	case len(known) == 0 || head.Reshapes():
		r.NeedsEngine(0, "this runs a statement that it computes")
	}
	return run
}
