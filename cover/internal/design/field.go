package design

// field is a finite field. Its elements are polynomials over the integers modulo prime, written as
// numbers in that base.
type field struct {
	size, prime int
	// powers has two periods of the powers of a generator, and logs is its inverse.
	powers, logs []int32
}

// newField returns the smallest field that has at least so many elements.
func newField(atLeast int) *field {
	for size := max(2, atLeast); ; size++ {
		prime := 2
		for size%prime != 0 {
			prime++
		}
		rest := size
		for rest%prime == 0 {
			rest /= prime
		}
		if rest == 1 {
			f := &field{size: size, prime: prime, logs: make([]int32, size)}
			for rule := int32(1); !f.generate(rule); {
				rule++
			}
			return f
		}
	}
}

// generate lists the powers of x, where the one that overflows equals the polynomial rule, and
// reports whether they are all the elements but 0.
func (f *field) generate(rule int32) bool {
	f.powers = f.powers[:0]
	element := int32(1)
	for i := range f.size - 1 {
		if i > 0 && element <= 1 {
			return false
		}
		f.powers, f.logs[element] = append(f.powers, element), int32(i)
		shifted := int(element) * f.prime
		element = f.addTimes(int32(shifted%f.size), rule, shifted/f.size)
	}
	f.powers = append(f.powers, f.powers...)
	return element == 1
}

// addTimes is a + n·b.
func (f *field) addTimes(a, b int32, n int) int32 {
	sum := 0
	for x, y, place := int(a), int(b), 1; place < f.size; x, y, place = x/f.prime, y/f.prime, place*f.prime {
		sum += (x + n*y) % f.prime * place
	}
	return int32(sum)
}

func (f *field) add(a, b int32) int32 { return f.addTimes(a, b, 1) }

func (f *field) mul(a, b int32) int32 {
	if a == 0 || b == 0 {
		return 0
	}
	return f.powers[f.logs[a]+f.logs[b]]
}

// span returns a row for each vector x, with x·c for each column's vector c. The rows where x is 0
// beyond its first d coordinates are the first size^d.
func (f *field) span(columns [][]int32) Array {
	rows := newArray(power(f.size, len(columns[0])), len(columns))
	for i, done := 0, 1; done < len(rows); i, done = i+1, done*f.size {
		for x := 1; x < f.size; x++ {
			for j, c := range columns {
				step := f.mul(int32(x), c[i])
				for r, earlier := range rows[:done] {
					rows[x*done+r][j] = f.add(earlier[j], step)
				}
			}
		}
	}
	return rows
}
