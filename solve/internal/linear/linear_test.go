package linear

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestIntAgreesWithBig(t *testing.T) {
	var values []*big.Int
	for _, n := range []int64{0, 1, 7, 1 << 31, 3037000500, math.MaxInt64 - 1, math.MaxInt64} {
		for _, v := range []*big.Int{big.NewInt(n), new(big.Int).Add(big.NewInt(n), big.NewInt(1)), new(big.Int).Lsh(big.NewInt(n), 40)} {
			values = append(values, v, new(big.Int).Neg(v))
		}
	}
	for _, x := range values {
		for _, y := range values {
			a, b := FromBig(x), FromBig(y)
			check := func(op string, got Int, want *big.Int) {
				if got.Cmp(FromBig(want)) != 0 {
					t.Errorf("%v %s %v = %v, want %v", x, op, y, got.Big(), want)
				}
			}
			check("+", a.Add(b), new(big.Int).Add(x, y))
			check("-", a.Sub(b), new(big.Int).Sub(x, y))
			check("*", a.Mul(b), new(big.Int).Mul(x, y))
			check("cmp", N(int64(a.Cmp(b))), big.NewInt(int64(x.Cmp(y))))
			if y.Sign() > 0 {
				check("/", a.Floor(b), new(big.Int).Div(x, y))
			}
		}
	}
}

func TestProjectKeepsEverySolution(t *testing.T) {
	const limit = 5
	refuted, unsolvable := 0, 0
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		var s System
		for range 3 {
			s.Integer(N(-limit), N(limit))
		}
		rows := make([][5]int64, 1+random.IntN(4)) // three coefficients, a constant and a Relation
		for i := range rows {
			rows[i] = [5]int64{random.Int64N(11) - 5, random.Int64N(11) - 5, random.Int64N(11) - 5, random.Int64N(41) - 25, random.Int64N(3)}
			f := Whole(rows[i][3])
			for v := range Var(3) {
				f = f.Add(v.Form().Scale(N(rows[i][v]), N(1)))
			}
			s.Require(f.Scale(N(1), N(3)), Relation(rows[i][4]))
		}
		s.Tighten()
		span, ok := s.Project(0)
		solvable := false
	points:
		for i := range int64(11 * 11 * 11) {
			x, y, z := i%11-limit, i/11%11-limit, i/121-limit
			for _, r := range rows {
				if sum := r[0]*x + r[1]*y + r[2]*z + r[3]; ![...]bool{Zero: sum == 0, NotNegative: sum >= 0, Positive: sum > 0}[r[4]] {
					continue points
				}
			}
			if solvable = true; !ok || !span.Has(N(x)) {
				t.Fatalf("%v: lost the solution %d, %d, %d", rows, x, y, z)
			}
		}
		if !solvable {
			unsolvable++
		}
		if !ok {
			refuted++
		}
	}
	if refuted < unsolvable*9/10 {
		t.Errorf("refuted only %d of %d systems without a solution", refuted, unsolvable)
	}
}

func TestARealMayLieBetweenIntegers(t *testing.T) {
	var s System
	x := s.Real(N(0), N(1))
	s.Require(x.Form().Scale(N(3), N(1)).Sub(Whole(1)), Zero)
	if span, ok := s.Project(x); !ok || !span.Empty() {
		t.Errorf("3x = 1 gives %v, %t", span, ok)
	}
}
