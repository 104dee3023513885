package cover

import (
	"context"
	"math/bits"
	"math/rand/v2"
)

// scope names the tuples that a construction is working on.
type scope struct {
	// Attempt tells apart the constructions of one run.
	Attempt int
	// From and To are the first column and the one after the last.
	From, To int
	Share    share
}

// ledger is one share of the open tuples, which its worker keeps between rounds.
type ledger struct {
	scope   scope
	columns []*tuples
	rows    int // how many have been covered
	invalid int64
}

// roundJob brings a ledger up to date, and then asks it for scores or for open tuples.
type roundJob struct {
	Scope scope
	// Cover are the rows that are new since the first Earlier ones.
	Earlier int
	Cover   *draftList
	// Score are rows for which to weigh each value of Column.
	Score  *draftList
	Column int
	// List asks for all the open tuples, and Sample for about so many of them, picked by Seed.
	List   bool
	Sample int
	Seed   uint64
}

func (job *roundJob) run(m *model, p *part) reply {
	cover, score := job.Cover.indexed(m), job.Score.indexed(m)
	l := p.ledger
	if l == nil || l.scope != job.Scope || l.rows < job.Earlier || l.rows > job.Earlier+len(cover) {
		if job.Earlier > 0 {
			return reply{Stale: true}
		}
		p.ledger = nil // frees the last column before the next is made
		l = p.newLedger(m, job.Scope)
		p.ledger = l
	}
	if rows := cover[l.rows-job.Earlier:]; len(rows) > 0 {
		for _, t := range l.columns {
			t.cover(rows...)
		}
		l.rows += len(rows)
	}
	result := reply{Invalid: l.invalid}
	switch {
	case len(score) > 0:
		result.Gains = make([]int32, len(score)*int(m.size[job.Column]))
		l.columns[job.Column-l.scope.From].score(score, result.Gains)
	case job.List:
		for _, t := range l.columns {
			for ids := range t.all() {
				result.Tuples.add(ids)
			}
		}
	case job.Sample > 0:
		result.Tuples = l.sample(m, job.Sample, newRandom(job.Seed, job.Scope.Share.Index))
	}
	return result
}

func (p *part) newLedger(m *model, s scope) *ledger {
	if p.judge == nil {
		p.judge, p.covered = newJudge(m), m.drafts(m.Covered)
	}
	l := &ledger{scope: s}
	for column := s.From; column < s.To; column++ {
		t := m.newTuples(m.stems(column, s.Share), p.covered)
		l.invalid += p.judge.screen(t)
		l.columns = append(l.columns, t)
	}
	return l
}

// sample picks up to n open tuples, from the stems with most left and never two of one slot.
func (l *ledger) sample(m *model, n int, random *rand.Rand) tupleList {
	// Stems are ranked only by the bit length of what they have left, which needs no sorting.
	var ranks [bits.UintSize + 1][]*stem
	for _, t := range l.columns {
		for _, s := range t.active {
			if s.left > 0 {
				rank := bits.LeadingZeros(uint(s.left * 64 / s.tail.count()))
				ranks[rank] = append(ranks[rank], s)
			}
		}
	}
	var list tupleList
	var ids []int32
	for _, stems := range ranks {
		for _, s := range stems {
			start := random.IntN(s.slots)
			for i := 0; i < s.slots && n > 0; i++ {
				slot := (start + i) % s.slots
				for id := range s.slot(slot).all() {
					ids = append(m.slotIDs(ids[:0], s, slot), id)
					list.add(ids)
					n--
					break
				}
			}
		}
	}
	return list
}

// books is the coordinator's side of the ledgers of one scope.
type books struct {
	r     *run
	scope scope
	// rows are all the covered rows, of which the ledgers have seen the first sent. They must not
	// change in the scope's columns.
	rows []*draft
	sent int
}

// list leaves out of the rows the columns after the scope's, which no ledger reads.
func (b *books) list(rows []*draft) *draftList {
	return &draftList{drafts: rows, columns: b.scope.To}
}

// round puts a question to every share, and combines the replies.
func (b *books) round(ctx context.Context, question roundJob) (reply, error) {
	question.Scope, question.Earlier, question.Cover = b.scope, b.sent, b.list(b.rows[b.sent:])
	b.sent = len(b.rows)
	if b.scope.Share.Of == 1 { // such rounds are many and short, and jobs would cost more than they do
		return question.run(b.r.m, b.r.worker.part(1)), ctx.Err()
	}
	jobs := make([]request, b.scope.Share.Of)
	for i := range jobs {
		job := question
		job.Scope.Share.Index = i
		jobs[i] = request{part: i + 1, Round: &job}
	}
	replies, err := b.r.do(ctx, jobs)
	if err != nil {
		return reply{}, err
	}
	if err := b.catchUp(ctx, jobs, replies); err != nil {
		return reply{}, err
	}
	total := replies[0]
	for _, reply := range replies[1:] {
		total.Invalid += reply.Invalid
		total.Tuples = append(total.Tuples, reply.Tuples...)
		for i, gain := range reply.Gains {
			total.Gains[i] += gain
		}
	}
	return total, nil
}

// catchUp repeats, with every row so far, the jobs that reached a worker without their ledger.
func (b *books) catchUp(ctx context.Context, jobs []request, replies []reply) error {
	var again []request
	var all *draftList
	for i, job := range jobs {
		if replies[i].Stale {
			if all == nil {
				all = b.list(b.rows)
			}
			job.Round.Earlier, job.Round.Cover = 0, all
			again = append(again, job)
		}
	}
	if again == nil {
		return nil
	}
	fresh, err := b.r.send(ctx, again)
	for i, reply := range fresh {
		replies[again[i].Round.Scope.Share.Index] = reply
	}
	return err
}
