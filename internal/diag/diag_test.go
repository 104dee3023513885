package diag_test

import (
	"testing"

	"github.com/twdb/twdb/internal/diag"
)

func TestSuggest(t *testing.T) {
	for typed, want := range map[string]string{
		"shiped": "f.yaml:7:16: no such value\n  did you mean shipped?",
		"PAID":   "f.yaml:7:16: no such value\n  did you mean paid?",
		"lost":   "f.yaml:7:16: no such value",
	} {
		err := diag.Errorf(diag.Pos{File: "f.yaml", Line: 7, Column: 16}, "no such value").Suggest(typed, []string{"new", "paid", "shipped"})
		if err.Error() != want {
			t.Errorf("%s: %q", typed, err)
		}
	}
}
