package linear

import (
	"cmp"
	"math"
	"math/big"
	"math/bits"
)

// Int is an integer of any size with value semantics. It allocates only beyond 63 bits, which
// sums of a bigint column's bounds reach, and little else does.
type Int struct {
	small int64
	large *big.Int // nil where small holds the value; never changed
}

// N returns n as an Int.
func N(n int64) Int {
	if n == math.MinInt64 { // kept out of small, so that negation cannot overflow
		return Int{large: big.NewInt(n)}
	}
	return Int{small: n}
}

// FromBig returns b as an Int. The caller must not change b afterwards.
func FromBig(b *big.Int) Int {
	if b.IsInt64() && b.Int64() != math.MinInt64 {
		return Int{small: b.Int64()}
	}
	return Int{large: b}
}

// Pow10 returns 10 to the power of n, which is not negative.
func Pow10(n int) Int {
	if n > 18 {
		return FromBig(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil))
	}
	p := int64(1)
	for range n {
		p *= 10
	}
	return Int{small: p}
}

// Big returns a as a big.Int that the caller must not change.
func (a Int) Big() *big.Int {
	if a.large != nil {
		return a.large
	}
	return big.NewInt(a.small)
}

// Int64 returns the nearest int64, and whether that is a itself.
func (a Int) Int64() (int64, bool) {
	switch {
	case a.large == nil:
		return a.small, true
	case a.large.Sign() < 0:
		return math.MinInt64, a.large.IsInt64()
	}
	return math.MaxInt64, false
}

// Is reports whether a equals n.
func (a Int) Is(n int64) bool { return a.large == nil && a.small == n }

// Sign returns -1, 0 or 1.
func (a Int) Sign() int {
	if a.large != nil {
		return a.large.Sign()
	}
	return cmp.Compare(a.small, 0)
}

// Cmp returns the sign of a - b.
func (a Int) Cmp(b Int) int {
	switch {
	case a.large == nil && b.large == nil:
		return cmp.Compare(a.small, b.small)
	case a.large == nil:
		return -b.Sign()
	case b.large == nil:
		return a.Sign()
	}
	return a.large.Cmp(b.large)
}

// Neg returns -a.
func (a Int) Neg() Int {
	if a.large != nil {
		return Int{large: new(big.Int).Neg(a.large)}
	}
	return Int{small: -a.small}
}

// Abs returns a without its sign.
func (a Int) Abs() Int {
	if a.Sign() < 0 {
		return a.Neg()
	}
	return a
}

// Add returns a + b.
func (a Int) Add(b Int) Int {
	if b.Is(0) {
		return a
	}
	if sum := a.small + b.small; a.large == nil && b.large == nil && (sum > a.small) == (b.small > 0) {
		return N(sum)
	}
	return FromBig(new(big.Int).Add(a.Big(), b.Big()))
}

// Sub returns a - b.
func (a Int) Sub(b Int) Int { return a.Add(b.Neg()) }

// Mul returns a × b.
func (a Int) Mul(b Int) Int {
	switch {
	case a.large == nil && b.large == nil:
		if hi, lo := bits.Mul64(uint64(max(a.small, -a.small)), uint64(max(b.small, -b.small))); hi == 0 && lo <= math.MaxInt64 {
			return Int{small: a.small * b.small}
		}
	case b.Is(1):
		return a
	case a.Is(1):
		return b
	}
	return FromBig(new(big.Int).Mul(a.Big(), b.Big()))
}

// Floor returns a / b rounded down. b must not be 0.
func (a Int) Floor(b Int) Int {
	switch {
	case b.Is(1):
		return a
	case b.Sign() < 0:
		return a.Neg().Floor(b.Neg())
	case a.large != nil || b.large != nil:
		return FromBig(new(big.Int).Div(a.Big(), b.Big()))
	case a.small%b.small < 0:
		return Int{small: a.small/b.small - 1}
	}
	return Int{small: a.small / b.small}
}

// Ceil returns a / b rounded up. b must not be 0.
func (a Int) Ceil(b Int) Int {
	if b.Is(1) {
		return a
	}
	return a.Neg().Floor(b).Neg()
}

// Mod returns the remainder of Floor.
func (a Int) Mod(b Int) Int { return a.Sub(a.Floor(b).Mul(b)) }

// Min returns the lesser of a and b.
func Min(a, b Int) Int {
	if a.Cmp(b) <= 0 {
		return a
	}
	return b
}

// Max returns the greater of a and b.
func Max(a, b Int) Int {
	if a.Cmp(b) >= 0 {
		return a
	}
	return b
}

func gcd(a, b Int) Int {
	for !b.Is(0) {
		if b.Is(1) {
			return b
		}
		a, b = b, a.Mod(b)
	}
	return a.Abs()
}
