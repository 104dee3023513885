//go:build unix

package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// target is a model at a strength.
type target struct {
	name, path string
	strength   int
	// valid is the number of valid tuples on which the peers agree.
	valid     int64
	bestKnown string
	// raced is set where the targets file has a result for FastCA.
	raced bool
}

func readTargets(path string) ([]target, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	lines, err := reader.ReadAll()
	if err != nil || len(lines) == 0 {
		return nil, err
	}
	var targets []target
	for _, line := range lines[1:] {
		field := func(name string) string { return line[slices.Index(lines[0], name)] }
		model := field("model")
		t := target{
			name: strings.TrimSuffix(model, filepath.Ext(model)), path: filepath.Join(filepath.Dir(path), model),
			bestKnown: field("best_known"), raced: field("fastca_rows") != "-",
		}
		if _, err := fmt.Sscan(field("t")+" "+field("valid_tuples"), &t.strength, &t.valid); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, model, err)
		}
		targets = append(targets, t)
	}
	return targets, nil
}

// shapeTargets writes a PICT model for each argument such as 10^2,4:3.
func shapeTargets(shapes []string, dir string) ([]target, error) {
	var targets []target
	for i, shape := range shapes {
		sizes, strength, _ := strings.Cut(shape, ":")
		t := target{name: sizes, path: filepath.Join(dir, fmt.Sprint(i, ".pict")), bestKnown: "-", raced: true}
		var err error
		if t.strength, err = strconv.Atoi(strength); err != nil {
			return nil, fmt.Errorf("%s has no strength: %w", shape, err)
		}
		var text []byte
		features := 0
		for group := range strings.SplitSeq(sizes, ",") {
			var size, count int
			if _, err := fmt.Sscanf(group+"^1", "%d^%d", &size, &count); err != nil {
				return nil, fmt.Errorf("%s: %w", shape, err)
			}
			for range count {
				text = fmt.Appendf(text, "p%d: 0", features)
				for v := 1; v < size; v++ {
					text = fmt.Append(text, ", ", v)
				}
				text, features = append(text, '\n'), features+1
			}
		}
		if err := os.WriteFile(t.path, text, 0o600); err != nil {
			return nil, err
		}
		targets = append(targets, t)
	}
	return targets, nil
}
