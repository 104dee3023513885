// Package textfile is the one way that users' files become text.
package textfile

import (
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/twdb/twdb/internal/diag"
)

// MaxBytes is the size of the largest file that twdb reads.
const MaxBytes = 256 << 20

// Read returns the file as UTF-8, without a byte-order mark and with CRLF turned into LF.
func Read(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", diag.Errorf(diag.Pos{}, "%v", err)
	}
	defer func() { _ = file.Close() }()
	var text strings.Builder
	n, err := io.Copy(&text, transform.NewReader(io.LimitReader(file, MaxBytes+1), unicode.BOMOverride(encoding.Nop.NewDecoder())))
	if err != nil {
		return "", diag.Errorf(diag.Pos{}, "%v", err)
	}
	if n > MaxBytes {
		return "", diag.Errorf(diag.Pos{File: path}, "the file is larger than the limit of %d MiB", MaxBytes>>20)
	}
	return strings.ReplaceAll(text.String(), "\r\n", "\n"), nil
}
