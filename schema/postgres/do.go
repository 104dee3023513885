package postgres

import (
	"slices"
	"strings"

	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/schema/internal/build"
	"github.com/twdb/twdb/schema/internal/script"
)

// do reads a DO block. Migrations use these to make DDL conditional. Where twdb cannot judge the
// condition it nearly always asks whether the DDL would succeed, so that is applied if it can be.
func (r *reader) do(head script.Head) {
	rest := head.Rest
	if rest.Starts("language") {
		rest = rest.From(2)
	}
	if rest.At(0).Kind != script.String {
		r.Unknown()
		return
	}
	block, body := r.Current, rest[0].Value()
	at, passed := block.PosAt(rest[0].Offset+max(0, strings.Index(rest[0].Text, body))), 0
	var (
		edits []script.Edit
		ifs   branches
	)
	for _, piece := range script.Lex(body, expr.Postgres).Split(";") {
		tokens := ifs.enter(piece, r)
		if len(tokens) == 0 {
			continue
		}
		start, end := tokens.Span()
		at, passed = script.Advance(at, body[passed:start]), start
		inner := &script.Statement{Text: body[start:end], Pos: at, Tokens: script.Lex(body[start:end], expr.Postgres)}
		r.Current, r.Tentative = inner, true
		switch head := inner.Tokens.Head(); {
		case outside(inner.Tokens, head) || ifs.live() && r.inBlock() == leaveOut:
			r.LeaveOut()
			edits = append(edits, tokens.Replace("NULL"))
		case head.Object != "table" && r.DropsOthers(head):
			edits = append(edits, tokens.Replace("NULL"))
		}
	}
	r.Current, r.Tentative = block, false
	if len(edits) == 0 {
		r.Keep()
		return
	}
	r.Keep(rest[:1].Replace("E'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(script.Apply(body, edits)) + "'"))
}

// branches are the IF statements and loops that are open.
type branches []struct {
	taken   truth // whether the current branch runs, given that the IF is reached
	earlier truth // whether one before it did
	dead    bool  // the IF is not reached
}

func (b branches) live() bool { return len(b) == 0 || b[len(b)-1].taken != no && !b[len(b)-1].dead }

func (b *branches) open() { *b = append(*b, branches{{taken: no, earlier: no, dead: !b.live()}}...) }

// enter follows the PL/pgSQL that stands before a statement, and returns the statement.
func (b *branches) enter(tokens script.Tokens, r *reader) script.Tokens {
	next := func(condition truth) {
		if n := len(*b) - 1; n >= 0 {
			top := &(*b)[n]
			top.earlier = max(top.earlier, top.taken)
			top.taken = min(-top.earlier, condition)
		}
	}
	for {
		first, then := tokens.At(0), 0
		if first.Is("if", "elsif", "elseif", "when", "case") {
			then = tokens.Find("then")
		}
		switch {
		case first.Is("end") && tokens.At(1).Is("if", "case", "loop"):
			*b = (*b)[:max(0, len(*b)-1)]
			return nil
		case then > 0:
			if first.Is("if", "case") {
				b.open()
			}
			if first.Is("case") {
				next(maybe)
			} else if !first.Is("when") {
				next(r.holds(tokens[1:then]))
			}
			tokens = tokens[then+1:]
		case first.Is("else"):
			next(yes)
			tokens = tokens[1:]
		case first.Is("begin", "exception", "declare"):
			tokens = tokens[1:]
		case first.Is("for", "foreach", "while", "loop") && tokens.Find("loop") >= 0:
			loop := tokens.Find("loop")
			b.open()
			if query := tokens[:loop].From(3); first.Is("for") {
				next(min(maybe, r.exists(query)))
			} else {
				next(maybe)
			}
			tokens = tokens[loop+1:]
		default:
			return tokens
		}
	}
}

// inBlock applies the current statement, which is one of a block's.
func (r *reader) inBlock() verdict {
	s := r.Current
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
		text := strings.TrimRight(tokens[0].Value(), "; \n")
		r.Current = &script.Statement{Text: text, Pos: r.Current.Pos, Tokens: script.Lex(text, expr.Postgres)}
		return r.inBlock()
	}
	var text strings.Builder
	for _, t := range tokens {
		if t.Kind == script.String {
			text.WriteString(t.Value() + " x ")
		}
	}
	parts := script.Lex(text.String(), expr.Postgres)
	switch head := parts.Head(); {
	case build.Outside(head) || parts.Has("owner", "to"):
		return leaveOut
	case head.Verb == "drop" && head.Object != "table": // of a schema's own leftovers, as a rule
	case len(parts) == 0 || head.Reshapes():
		r.NeedsEngine(0, "this runs a statement that it computes")
	}
	return run
}
