package twdb_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/twdb/twdb"
)

func ExamplePopulate() {
	summary, err := twdb.Populate(context.Background(), twdb.Options{
		Schema:   "examples/customs/postgres.sql",
		Features: "examples/customs/features.yaml",
		Output:   io.Discard, // or DB, to load the rows
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Records, "records cover", summary.Tuples.Covered, "pairs")
	// Output: 45 records cover 659 pairs
}

func ExampleMeasure() {
	folder, err := os.MkdirTemp("", "shop")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	opts := twdb.Options{
		Schema:   "examples/shop/schema.sql",
		Features: "examples/shop/features.yaml",
		DB:       filepath.Join(folder, "shop.db"),
	}
	if _, err := twdb.Populate(context.Background(), opts); err != nil {
		log.Panic(err)
	}
	opts.Strength = 3
	summary, err := twdb.Measure(context.Background(), opts)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("pairwise rows hold", summary.Tuples.Covered, "of", summary.Tuples.Valid, "triples")
	// Output: pairwise rows hold 6 of 10 triples
}

func ExampleGenerate() {
	summary, err := twdb.Generate(context.Background(), twdb.Options{
		Features: "examples/bmi/features.yaml",
		Output:   io.Discard,
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary.Records, "configurations")
	// Output: 5 configurations
}
