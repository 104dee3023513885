package sat

// Holds reports whether the configuration has every value of the tuple.
func (c Configuration) Holds(t Tuple) bool {
	for _, choice := range t {
		if int(c[choice.Feature]) != choice.Value {
			return false
		}
	}
	return true
}
