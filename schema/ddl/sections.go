package ddl

import (
	"slices"
	"strings"
)

// upOnly blanks the parts of a file that migrate down. Every line keeps its number.
func upOnly(text string) string {
	var out strings.Builder
	down, changed := false, false
	for line := range strings.Lines(text) {
		switch directive(line) {
		case "+goose up", "+migrate up", "migrate:up", "!ups":
			down = false
			if strings.HasPrefix(line, "#") {
				line, changed = "\n", true
			}
		case "+goose down", "+migrate down", "migrate:down", "!downs", "create above", "//@undo":
			line, down, changed = ";\n", true, true
			out.WriteString(line)
			continue
		case "+goose statementend", "+migrate statementend", "> statement-breakpoint":
			// These end a statement whether or not it has a semicolon.
			line, changed = ";\n", true
		}
		if down {
			line = "\n"
		}
		out.WriteString(line)
	}
	if !changed {
		return text
	}
	return out.String()
}

// directive returns the first words of a comment line, in lower case: two, unless the first is complete.
func directive(line string) string {
	line = strings.TrimLeft(line, " \t")
	if !strings.HasPrefix(line, "--") && !strings.HasPrefix(line, "# ---") {
		return ""
	}
	words := strings.Fields(strings.ToLower(strings.TrimLeft(line, "#- ")))
	switch {
	case len(words) == 0:
		return ""
	case len(words) == 1 || strings.HasPrefix(words[0], "migrate:"):
		return words[0]
	case words[0] == "create" && !slices.Contains(words, "below"): // tern: create above / drop below
		return ""
	}
	return words[0] + " " + words[1]
}
