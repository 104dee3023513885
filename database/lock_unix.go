//go:build unix

package database

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// lockFile keeps other runs from a SQLite file for longer than a transaction, since creating the
// tables takes several. The lock is on a file of its own: closing any descriptor of the database
// would release the locks that SQLite holds on it.
func lockFile(ctx context.Context, path string) (unlock func() error, err error) {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	path += "-twdb"
	err = await(ctx, func() (bool, error) {
		file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o666)
		if err != nil {
			return false, err
		}
		if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
			// The run that held it may have removed it between the opening and the locking.
			held, _ := file.Stat()
			if named, _ := os.Stat(path); os.SameFile(held, named) {
				unlock = func() error { return errors.Join(os.Remove(path), file.Close()) }
				return true, nil
			}
		} else if errors.Is(err, syscall.EWOULDBLOCK) {
			err = nil
		}
		return false, errors.Join(err, file.Close())
	})
	return unlock, err
}
