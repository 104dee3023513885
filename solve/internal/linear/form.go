package linear

// Var is a variable of a System.
type Var int

type term struct {
	v    Var
	coef Int
}

// sum is a constant plus multiples of variables, in order of variable and none of them 0.
type sum struct {
	terms    []term
	constant Int
}

// combine returns a×p + b×q.
func combine(a sum, p Int, b sum, q Int) sum {
	out := sum{constant: a.constant.Mul(p).Add(b.constant.Mul(q))}
	x, y := a.terms, b.terms
	if len(x)+len(y) > 0 {
		out.terms = make([]term, 0, len(x)+len(y))
	}
	for len(x) > 0 || len(y) > 0 {
		var t term
		switch {
		case len(y) == 0 || len(x) > 0 && x[0].v < y[0].v:
			t, x = term{x[0].v, x[0].coef.Mul(p)}, x[1:]
		case len(x) == 0 || y[0].v < x[0].v:
			t, y = term{y[0].v, y[0].coef.Mul(q)}, y[1:]
		default:
			t, x, y = term{x[0].v, x[0].coef.Mul(p).Add(y[0].coef.Mul(q))}, x[1:], y[1:]
		}
		if !t.coef.Is(0) {
			out.terms = append(out.terms, t)
		}
	}
	return out
}

func (a sum) times(p Int) sum {
	if p.Is(1) {
		return a
	}
	return combine(a, p, sum{}, Int{})
}

func (a sum) coefficient(v Var) Int {
	for _, t := range a.terms {
		if t.v == v {
			return t.coef
		}
	}
	return Int{}
}

// divisor is the greatest common divisor of the coefficients, or 0 where there are none.
func (a sum) divisor() Int {
	var g Int
	for _, t := range a.terms {
		g = gcd(g, t.coef)
	}
	return g
}

// over divides by g, rounding down.
func (a sum) over(g Int) sum {
	if g.Is(1) {
		return a
	}
	out := sum{make([]term, len(a.terms)), a.constant.Floor(g)}
	for i, t := range a.terms {
		out.terms[i] = term{t.v, t.coef.Floor(g)}
	}
	return out
}

// Form is a linear expression with rational coefficients.
type Form struct {
	sum
	den Int // positive
}

// Constant returns the Form num / den, where den is positive.
func Constant(num, den Int) Form { return Form{sum{constant: num}, den} }

// Whole returns the Form n.
func Whole(n int64) Form { return Constant(N(n), N(1)) }

// Form returns the Form v.
func (v Var) Form() Form { return Form{sum{terms: []term{{v, N(1)}}}, N(1)} }

// Value returns the fraction that f is, if it has no variables.
func (f Form) Value() (num, den Int, ok bool) { return f.constant, f.den, len(f.terms) == 0 }

// Add returns f + g.
func (f Form) Add(g Form) Form { return f.plus(g, N(1)) }

// Sub returns f - g.
func (f Form) Sub(g Form) Form { return f.plus(g, N(-1)) }

func (f Form) plus(g Form, sign Int) Form {
	common := gcd(f.den, g.den)
	p, q := g.den.Floor(common), f.den.Floor(common)
	return Form{combine(f.sum, p, g.sum, q.Mul(sign)), f.den.Mul(p)}
}

// Scale returns f × num / den, where den is not 0.
func (f Form) Scale(num, den Int) Form {
	if den.Sign() < 0 {
		num, den = num.Neg(), den.Neg()
	}
	return Form{f.times(num), f.den.Mul(den)}
}
