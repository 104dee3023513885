package language

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
)

func TestLengthsAndDrawsAgreeWithRegexp(t *testing.T) {
	patterns := []string{`^a`, `b$`, `^(ab)+$`, `aa`, `^[ab]{2,3}$`, `\bb\b`, `(?i)^A.?B`, `^$`, `^[ab ]*$`, `a.*b.*a`, `^(a|bb)*$`}
	texts := []string{""}
	for i := 0; len(texts[i]) < 5; i++ {
		texts = append(texts, texts[i]+"a", texts[i]+"b", texts[i]+" ")
	}
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 0))
		var rules []Rule
		var compiled []*regexp.Regexp
		for range 1 + random.IntN(3) {
			pattern := patterns[random.IntN(len(patterns))]
			rules, compiled = append(rules, Rule{pattern, random.IntN(3) > 0}), append(compiled, regexp.MustCompile(pattern))
		}
		meets := func(text string) bool {
			return slices.EqualFunc(rules, compiled, func(r Rule, re *regexp.Regexp) bool { return re.MatchString(text) == r.Matches })
		}
		l := New(rules)
		for n := range 6 {
			if _, ok := l.Length(n, n, n, 1); ok {
				if text := l.Draw(n, "Ba é", random.IntN); !meets(text) || len([]rune(text)) != n {
					t.Errorf("%v: drew %q for length %d", rules, text, n)
				}
			} else if i := slices.IndexFunc(texts, func(text string) bool { return len(text) == n && meets(text) }); i >= 0 {
				t.Errorf("%v: no string of length %d, but %q is one", rules, n, texts[i])
			}
		}
	}
}

func TestDrawFollowsItsModel(t *testing.T) {
	l := New([]Rule{{`^[A-Z]{2}-[a-z]+$`, true}})
	if got := l.Draw(8, "de berlin", func(int) int { return 0 }); got != "DE-berli" {
		t.Errorf("got %q", got)
	}
}

func TestLengthLooksFarFromTheWantedOne(t *testing.T) {
	l := New([]Rule{{`^(a|b{300})$`, true}})
	for want, length := range map[int]int{100: 1, 200: 300, 5000: 300} {
		if got, _ := l.Length(want, 0, 10000, 1); got != length {
			t.Errorf("near %d: got %d", want, got)
		}
	}
}
