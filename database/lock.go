package database

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// runWait is how long a run waits for another to finish with a database.
const runWait = time.Minute

// await polls for a lock. A session that waited inside a statement would hold a snapshot, and the
// other run's CREATE INDEX CONCURRENTLY would wait for that in turn.
func await(ctx context.Context, try func() (bool, error)) error {
	for deadline := time.Now().Add(runWait); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if got, err := try(); got || err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return errors.New("another twdb run has been writing to it for a minute; try again when that ends")
}

// lockServer takes an advisory lock that lasts as long as the session.
func lockServer(ctx context.Context, s session, steps []string) error {
	last := len(steps) - 1
	if err := execAll(ctx, s, steps[:last]...); err != nil {
		return err
	}
	return await(ctx, func() (bool, error) {
		got, err := single(ctx, s, steps[last])
		return text(got) == "1", err
	})
}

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
