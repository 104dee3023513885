package enginetest

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/twdb/twdb/internal/testdb"
	"github.com/twdb/twdb/schema/expr"
)

// chain is three tables of four features each, with their row counts.
var chain = []struct {
	name string
	rows int
}{{"customers", 20_000}, {"orders", 200_000}, {"items", 1_000_000}}

// fillChain returns the features file and the columns. Each feature lists so many values, of which
// rows hold all at random, and then one more that no row holds, so that no query can stop early.
func fillChain(db *testdb.DB, values int) (features string, columns []string) {
	features = "features:\n"
	db.Exec("CREATE TABLE digits (d bigint); INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)")
	const numbers = "(SELECT a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d + 100000 * f.d AS n FROM digits a, digits b, digits c, digits d, digits e, digits f) numbers"
	scramble := func(salt int) string {
		return fmt.Sprintf("((n * %d %% 1000003) * (n * %d %% 999983) %% 1000033)", 7919+salt*104, 104729+salt*30)
	}
	for level, table := range chain {
		definition, selected := "id int PRIMARY KEY", "n"
		features += "  " + table.name + ":\n"
		for i := range 4 {
			column, value, kind, listed := fmt.Sprintf("f%d", 4*level+i), fmt.Sprintf("%s %% %d", scramble(4*level+i), values), "int", ""
			if i%2 == 1 {
				value, kind = fmt.Sprintf("substr('v0v1v2v3v4v5v6v7', CAST(%s AS %s) * 2 + 1, 2)", value, map[bool]string{true: "SIGNED", false: "int"}[db.Dialect == expr.MySQL]), "varchar(8)"
			}
			for v := range values + (4*level+i)/11 {
				listed += fmt.Sprintf("%s%d, ", "v"[:i%2], v)
			}
			definition, selected = definition+", "+column+" "+kind+" NOT NULL", selected+", "+value
			features, columns = features+"    "+column+": ["+listed+"]\n", append(columns, column)
		}
		if level > 0 {
			definition += ", parent int NOT NULL, FOREIGN KEY (parent) REFERENCES " + chain[level-1].name + " (id)"
			selected += fmt.Sprintf(", n %% %d", chain[level-1].rows)
		}
		db.Exec(fmt.Sprintf("CREATE TABLE %s (%s); INSERT INTO %[1]s SELECT %[3]s FROM %s WHERE n < %d ORDER BY n", table.name, definition, selected, numbers, table.rows))
	}
	db.Exec("DROP TABLE digits; " + map[expr.Dialect]string{expr.SQLite: "ANALYZE", expr.MySQL: "ANALYZE TABLE customers, orders, items", expr.Postgres: "ANALYZE"}[db.Dialect])
	return features, columns
}

func medianOfThree(run func()) time.Duration {
	var times []time.Duration
	for range 3 {
		start := time.Now()
		run()
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	return times[1]
}

// BenchmarkMillionRowCoverage prints the table in docs/databases.md: the whole twdb coverage process
// beside one GROUP BY over the same twelve columns, whose groups are only counted.
func BenchmarkMillionRowCoverage(b *testing.B) {
	table := "| engine | values a feature | groups | GROUP BY | `twdb coverage` | ratio | peak memory |\n|---|--:|--:|--:|--:|--:|--:|\n"
	for _, d := range []expr.Dialect{expr.SQLite, expr.MySQL, expr.Postgres} {
		for _, values := range []int{2, 5} {
			b.Run(fmt.Sprintf("%s/%d", d, values), func(b *testing.B) {
				db := testdb.New(b, d)
				text, columns := fillChain(db, values)
				features, list := file(b, "features.yaml", text), strings.Join(columns, ", ")
				var groups, peak int
				grouping := medianOfThree(func() {
					groups = db.Int("SELECT count(*) FROM (SELECT " + list + ", count(*) AS n FROM items JOIN orders ON orders.id = items.parent" +
						" JOIN customers ON customers.id = orders.parent GROUP BY " + list + ") g")
				})
				coverage := medianOfThree(func() {
					p := twdb(b, "coverage", "--db", db.URL, "--features", features, "--min", "100").ends(1)
					peak = max(peak, int(p.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10))
				})
				b.ReportMetric(float64(coverage), "ns/op")
				table += fmt.Sprintf("| %s | %d | %d | %.2f s | %.2f s | %.2f | %d MB |\n",
					d, values, groups, grouping.Seconds(), coverage.Seconds(), coverage.Seconds()/grouping.Seconds(), peak)
			})
		}
	}
	fmt.Print("\n" + table)
}
