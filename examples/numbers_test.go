package examples

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func expectOneInEach(t *testing.T, bands []int, want int) {
	t.Helper()
	slices.Sort(bands)
	if rows := len(bands); rows != want || len(slices.Compact(slices.Clone(bands))) != want {
		t.Errorf("the rows are in the bands %v, want one in each of %d", bands, want)
	}
}

func TestBMI(t *testing.T) {
	var bands []int
	for _, row := range generate(t, "bmi/features.yaml") {
		stature, weight := row[0], row[1]
		if stature < 140 || stature > 220 || weight < 35 || weight > 150 || 100*weight <= 63*stature-6615 {
			t.Errorf("%d cm and %d kg is out of range", stature, weight)
		}
		band := 0
		for _, tenths := range []int{185, 230, 250, 300} {
			if weight*100_000 >= tenths*stature*stature {
				band++
			}
		}
		bands = append(bands, band)
	}
	expectOneInEach(t, bands, 5)
}

func TestBalance(t *testing.T) {
	var bands []int
	for _, row := range generate(t, "balance/features.yaml") {
		income, expenditure := row[0], row[1]
		if income < 1000 || expenditure < 1 || expenditure > income {
			t.Fatalf("an income of %d and an expenditure of %d are out of range", income, expenditure)
		}
		bands = append(bands, 10*(income-expenditure)/income)
	}
	expectOneInEach(t, bands, 10)
}

func TestFares(t *testing.T) {
	const stations = 57
	var journeys []int
	for _, row := range generate(t, "fares/features.yaml") {
		start, arrival := row[0], row[1]
		if start < 1 || start >= arrival || arrival > stations {
			t.Errorf("there is no journey from %d to %d", start, arrival)
		}
		journeys = append(journeys, start*100+arrival)
	}
	expectOneInEach(t, journeys, stations*(stations-1)/2)
}

func TestDistances(t *testing.T) {
	path := filepath.Join(t.TempDir(), "features.yaml")
	err := os.WriteFile(path, []byte(`
features: {x: [{min: 0, max: 100}], y: [{min: 0, max: 100}]}
relations: {gap: {holds: x + 5 > y, distances: {start: 8, up: 8, down: 5, count: 4}}}
`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	var differences []int
	for _, row := range generate(t, path) {
		differences = append(differences, row[0]+5-row[1])
	}
	if slices.Sort(differences); !slices.Equal(differences, []int{8, 11, 16, 19}) {
		t.Errorf("the differences are %v", differences)
	}
}
