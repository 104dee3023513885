package expr

import "strings"

// scanner reads the text forms of numbers, dates and intervals from left to right.
type scanner struct {
	rest string
	bad  bool // something expected was not there
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func (s *scanner) done() bool { return !s.bad && s.rest == "" }

func (s *scanner) take(c byte) bool {
	if s.rest == "" || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) expect(c byte) {
	s.bad = !s.take(c) || s.bad
}

func (s *scanner) skipSpaces() { s.rest = strings.TrimLeft(s.rest, " ") }

// sign takes an optional sign, and returns 1 or -1.
func (s *scanner) sign() int64 {
	if s.take('-') {
		return -1
	}
	s.take('+')
	return 1
}

func (s *scanner) while(test func(byte) bool) string {
	n := 0
	for n < len(s.rest) && test(s.rest[n]) {
		n++
	}
	taken := s.rest[:n]
	s.rest = s.rest[n:]
	return taken
}

func (s *scanner) digits() string { return s.while(isDigit) }

// number takes from least to most digits, whose value must not pass limit.
func (s *scanner) number(least, most int, limit int64) int64 {
	var n int64
	count := 0
	for ; count < most && count < len(s.rest) && isDigit(s.rest[count]); count++ {
		n = n*10 + int64(s.rest[count]-'0')
	}
	s.rest = s.rest[count:]
	s.bad = s.bad || count < least || n > limit
	return n
}
