// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unicode"

	"github.com/twdb/twdb/internal/diag"
)

// Write replaces the file at path with what write produces. On an error the file stays as it was.
func Write(path string, write func(io.Writer) error) error {
	var batch Batch
	defer batch.Discard()
	if err := batch.Write(path, write); err != nil {
		return err
	}
	return batch.Commit()
}

// Batch is files that replace the old ones only once all are complete. The zero Batch is empty.
type Batch struct {
	files []pending
}

type pending struct{ temporary, path string }

// Write stages what write produces, through a buffer, as the new content of path, whose folder must
// exist. A symbolic link is followed. A device or a pipe cannot be replaced, so it is written at once.
func (b *Batch) Write(path string, write func(io.Writer) error) (err error) {
	name := path
	defer func() {
		if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == name {
			err = fmt.Errorf("write %s: %w", path, failed.Err)
		}
	}()
	old, err := os.Stat(path)
	if err == nil && (!old.Mode().IsRegular() || IsStream(path)) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		return cmp.Or(fill(file, write), file.Close())
	}
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		real = path
	}
	name = filepath.Join(filepath.Dir(real), ".twdb-"+rand.Text())
	b.files = append(b.files, pending{name, real})
	file, link := createUnnamed(name)
	if file == nil {
		if file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return err
		}
	}
	if err = fill(file, write); err == nil && old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil && link != nil {
		err = link()
	}
	return cmp.Or(err, file.Close())
}

// IsStream reports whether path is like /dev/stdout, which may lead to a regular file that the shell
// has open and may be appending to.
func IsStream(path string) bool {
	return filepath.Dir(path) == "/dev" || filepath.Dir(path) == "/dev/fd"
}

func fill(file *os.File, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(file, 64<<10)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// Commit puts the staged files in place.
func (b *Batch) Commit() error {
	for len(b.files) > 0 {
		if err := os.Rename(b.files[0].temporary, b.files[0].path); err != nil {
			return err
		}
		b.files = b.files[1:]
	}
	return nil
}

// Discard removes the files that are staged and not committed.
func (b *Batch) Discard() {
	for _, file := range b.files {
		_ = os.Remove(file.temporary)
	}
	b.files = nil
}

// Protect returns an error if path is one of the inputs, under any name.
func Protect(path string, inputs ...string) error {
	out, err := os.Stat(path)
	if err != nil {
		return nil
	}
	for _, input := range inputs {
		if in, err := os.Stat(input); err == nil && os.SameFile(in, out) {
			return diag.Errorf(diag.Pos{}, "%s is an input of this run, so twdb will not write to it", path).
				Hint("choose another path")
		}
	}
	return nil
}

// Name keeps of a table's name what is safe in a file's name on any system, and leaves it visible.
func Name(table string) string {
	runes := []rune(table)
	for i, r := range runes {
		if !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && r != '-' && (r != '.' || i == 0) {
			runes[i] = '_'
		}
	}
	for len(string(runes)) > maxNameBytes {
		runes = runes[:len(runes)-1]
	}
	return string(runes)
}

// maxNameBytes leaves room, within the 255 that file systems allow, for a number and an extension.
const maxNameBytes = 200
