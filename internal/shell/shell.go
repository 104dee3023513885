// Package shell quotes users' text for the commands that twdb suggests.
package shell

import (
	"strings"
	"unicode"
)

// Word returns text as one word of a POSIX shell, in quotes only where it needs them.
func Word(text string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.,:=+-/@%", r)
	}
	if text != "" && text[0] != '=' && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
