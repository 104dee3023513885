package textfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twdb/twdb/internal/diag"
	"github.com/twdb/twdb/internal/textfile"
)

func TestRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a file.txt")
	for _, saved := range []string{"é\nb", "é\r\nb", "é\rb", "\xef\xbb\xbfé\nb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00"} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if text, err := textfile.Read(path); text != "é\nb" || err != nil {
			t.Errorf("%q reads as %q, %v", saved, text, err)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "large")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, textfile.MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := textfile.Read(path); !diag.Is(err) || !strings.Contains(err.Error(), "256 MiB") {
		t.Errorf("error: %v", err)
	}
}

func TestRequireUTF8(t *testing.T) {
	if err := textfile.RequireUTF8("f", "é\n\xe9\n"); err == nil || !strings.HasPrefix(err.Error(), "f:2:") {
		t.Errorf("error: %v", err)
	}
}
