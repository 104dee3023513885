package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func writing(text string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, result)
	}
}

func TestWriteFollowsLinksAndKeepsPermissions(t *testing.T) {
	folder := t.TempDir()
	real, link := filepath.Join(folder, "real"), filepath.Join(folder, "link")
	if err := errors.Join(os.WriteFile(real, []byte("old"), 0o600), os.Symlink(real, link), Write(link, writing("new", nil))); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(real)
	if info, err := os.Stat(real); err != nil || string(text) != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("%q, %v, %v", text, info, err)
	}
	if Protect(link, "missing", real) == nil || Protect(link, "missing") != nil {
		t.Error("Protect does not know an input by a link to it")
	}
}

func TestAFailureLeavesEveryFileAsItWas(t *testing.T) {
	folder, failure := t.TempDir(), errors.New("failure")
	old := filepath.Join(folder, "old")
	var batch Batch
	if err := errors.Join(os.WriteFile(old, []byte("old"), 0o600), batch.Write(old, writing("new", nil))); err != nil {
		t.Fatal(err)
	}
	if err := batch.Write(filepath.Join(folder, "new"), writing("half", failure)); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	batch.Discard()
	text, _ := os.ReadFile(old)
	if entries, _ := os.ReadDir(folder); len(entries) != 1 || string(text) != "old" {
		t.Errorf("%v, %q", entries, text)
	}
}
