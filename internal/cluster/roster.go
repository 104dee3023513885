package cluster

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// settling is how long workers get to answer a session's announcement before parts are dealt out.
// Dealt sooner, the first worker to join would be given, and go on holding, every part.
const settling = 150 * time.Millisecond

// roster is the workers that the server last listed for a session.
type roster struct {
	names []string // of their consumers, sorted
	// changed is closed, and replaced, when names is.
	changed  chan struct{}
	refusals map[string]bool
}

// route returns the consumer that a job should go to, or "" if there is none yet, and a channel that
// is closed when that may have changed. A job stays with the worker that it was sent to while that lives.
func (s *Session) route(part int, sentTo string) (string, <-chan struct{}) {
	if part == 0 {
		return anyConsumer, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch names := s.workers.names; {
	case slices.Contains(names, sentTo):
		return sentTo, s.workers.changed
	case len(names) == 0:
		return "", s.workers.changed
	default:
		return names[part%len(names)], s.workers.changed
	}
}

// watch follows the server's list of workers, and ends the session if jobs wait too long for one.
func (s *Session) watch() {
	served := time.Now()
	for wait := settling; pause(s.life, wait); wait = beat / 2 {
		names, err := s.listWorkers()
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			s.end(fmt.Errorf("%s no longer holds this session: it lost its store, or the session was idle for %v", s.Conn, abandoned))
			return
		}
		if err == nil && s.update(names) {
			served = time.Now()
		}
		if time.Since(served) > s.wait {
			s.end(s.unserved(err))
			return
		}
	}
}

func (s *Session) listWorkers() ([]string, error) {
	var names []string
	consumers := s.stream.ConsumerNames(s.life)
	for name := range consumers.Name() {
		if strings.HasPrefix(name, workerPrefix) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, consumers.Err()
}

// update takes a new list of workers, and reports whether all is well: there are some, or no jobs.
func (s *Session) update(names []string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Equal(names, s.workers.names) {
		s.log("workers on %s: %d", s.Conn, len(names))
		close(s.workers.changed)
		s.workers.names, s.workers.changed = names, make(chan struct{})
	}
	return len(names) > 0 || len(s.waiting) == 0
}

func (s *Session) noteRefusal(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.workers.refusals[reason] {
		s.workers.refusals[reason] = true
		s.log("a worker will not join: %s", reason)
	}
}

// unserved explains why jobs have waited too long.
func (s *Session) unserved(listing error) error {
	if listing != nil {
		return fmt.Errorf("%s has not answered for %v: %w", s.Conn, s.wait, listing)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	hint := "start one with: twdb worker --cluster " + s.server
	if len(s.workers.refusals) > 0 {
		hint = "one refused because " + strings.Join(slices.Sorted(maps.Keys(s.workers.refusals)), "\n  another because ")
	}
	return fmt.Errorf("no workers on %s for %v\n  %s", s.Conn, s.wait, hint)
}
