package database

import (
	"context"
	"errors"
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
