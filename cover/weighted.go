package cover

import (
	"os"
	"strconv"
)

func knob(name string, def int64) int64 {
	if v, err := strconv.ParseInt(os.Getenv(name), 10, 64); err == nil {
		return v
	}
	return def
}

var kDiv = knob("DIV", 64)
var kIndex = knob("INDEX", 0)
var kTabu, kTabuR, kRaise, kAll, kAge = knob("TABU", 0), knob("TABUR", 2), knob("RAISE", 5), knob("ALL", 0), knob("AGE", 1)

// stepWeighted covers one open tuple in the row where that costs least. Tuples that stay open
// grow heavier, so the search gives up easy ones for them and does not circle.
func (s *search) stepWeighted() {
	s.steps++
	i := s.random.IntN(len(s.open))
	s.aim(s.open[i].cells, s.window(i))
	since := s.steps - 1 - kTabu - s.random.Int64N(kTabuR)
	var r int32
	var score int64
	if kAll == 1 && len(s.living) <= maxNear {
		r, score = s.bestOf(s.living, since)
	} else {
		r, score = s.bestOf(s.nearRows(), since)
		if r < 0 {
			start := s.random.IntN(max(1, len(s.living)-maxNear+1))
			r, score = s.bestOf(s.living[start:min(len(s.living), start+maxNear)], since)
		}
	}
	switch kRaise {
	case 1:
		if score <= 0 {
			window := s.window(i)
			for j := range window {
				window[j].weight++
			}
		}
	case 2:
		if score <= 0 {
			s.open[i].weight++
		}
	case 3:
		s.open[i].weight++
	case 4:
		if score < 0 {
			s.open[i].weight++
			return
		}
	case 5:
		if score <= 0 {
			s.open[i].weight++
			return
		}
	}
	if r < 0 {
		r = s.randomRow()
	}
	s.apply(r)
}

// bestOf returns the row where the target scores highest, or -1. Ties are broken at random.
func (s *search) bestOf(rows []int32, since int64) (best int32, score int64) {
	best, score = -1, refused+1
	ties := 0
	for _, r := range rows {
		switch got := s.weigh(r, since, score); {
		case got > score:
			best, score, ties = r, got, 1
		case got == score:
			if ties++; s.random.IntN(ties) == 0 {
				best = r
			}
		}
	}
	return best, score
}
