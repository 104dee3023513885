package diag

import "strings"

// Suggest adds "did you mean" where one of known is a few typing slips from typed.
func (e *Error) Suggest(typed string, known []string) *Error {
	want := []rune(strings.ToLower(typed))
	best, limit := "", len(want)/3+2
	for _, name := range known {
		have := []rune(strings.ToLower(name))
		if max(len(have)-len(want), len(want)-len(have)) >= limit || len(have) > 200 {
			continue
		}
		if d := editDistance(want, have); d < limit && d < len(want) {
			best, limit = name, d
		}
	}
	if best == "" {
		return e
	}
	return e.Hint("did you mean %s?", best)
}

func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
