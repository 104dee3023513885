package ddl

import (
	"slices"
	"strings"

	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/schema/internal/script"
)

// signs are runs of tokens that one dialect has and the others lack or hardly use.
var signs = map[expr.Dialect][]string{
	expr.SQLite: {
		"autoincrement", "pragma", "without rowid", ") strict", "virtual table", "collate nocase", "insert or", "strftime (",
		"datetime ( '", "unixepoch (", "raise (", "sqlite_sequence", "glob '", "typeof (", "randomblob (", "on conflict replace",
		"; . read",
	},
	expr.MySQL: {
		"auto_increment", "engine =", "charset =", "default charset", "character set", "int unsigned", ") unsigned",
		"bigint unsigned", "tinyint unsigned", "smallint unsigned", "delimiter", "unique key", "on update current_timestamp",
		"mediumtext", "longtext", "longblob", "mediumblob", "foreign_key_checks", "lock tables", "insert ignore",
		"on duplicate key", "modify column", "change column", "fulltext key", "fulltext index", ", key `", "null comment",
		"less than", "; use", "; source", "add index", "add key", "null srid", "mediumint", "utf8mb4_0900_ai_ci", "utf8mb4_unicode_ci", "utf8mb4_general_ci", "utf8mb4_bin", "utf8mb4", "varbinary (", "` enum (", "enum ( '",
	},
	expr.Postgres: {
		": :", "serial primary", "serial not", "serial ,", "serial references", "bigserial", "smallserial", "bytea", "jsonb", "timestamptz",
		"time zone", "create type", "create domain", "create extension", "create sequence", "nextval (", "owner to", "search_path",
		"table only", "as identity", "comment on", "partition of", "plpgsql", "gen_random_uuid (", "from stdin", "using gin",
		"using gist", "exclude using", "tsvector", "citext", "inherits (", "materialized view", "[ ]", "character varying",
		"set not null", "nulls not distinct", "' interval", "interval '", "~ '", "ilike", "uuid primary", "default now (",
		"tstzrange", "daterange", "inet not", "as enum", `\ c`, `\ connect`, `\ i`, `\ ir`,
	},
}

// maxSampled bounds the text that detection looks at.
const maxSampled = 256 << 10

// detect returns the dialects to try, the likeliest first. Without signs of any, that is SQLite;
// the others follow because plain SQL such as ALTER TABLE ADD FOREIGN KEY may yet rule it out.
func detect(sources []schema.Source) []expr.Dialect {
	var sample strings.Builder
	for _, source := range sources {
		sample.WriteString(source.Text[:min(len(source.Text), max(0, maxSampled-sample.Len()))])
		sample.WriteString("\n;\n")
	}
	text := sample.String()
	words, backticks := outline(text)
	scores := map[expr.Dialect]int{}
	for d, list := range signs {
		for _, sign := range list {
			if strings.Contains(words, " "+sign+" ") {
				scores[d] += 2
			}
		}
	}
	if strings.Contains(words, " as enum ") {
		scores[expr.MySQL] -= 2
	}
	if strings.Contains(text, "/*!") {
		scores[expr.MySQL] += 4
	}
	if backticks {
		scores[expr.Postgres] = -1
		if !strings.Contains(text, "--> statement-breakpoint") { // Drizzle writes backticks for SQLite too
			scores[expr.MySQL]++
		}
	}
	candidates := []expr.Dialect{expr.SQLite, expr.Postgres, expr.MySQL}
	slices.SortStableFunc(candidates, func(x, y expr.Dialect) int { return scores[y] - scores[x] })
	// A fault in a file that is clearly of one dialect is reported, not read around in another.
	best := scores[candidates[0]]
	return slices.DeleteFunc(candidates, func(d expr.Dialect) bool { return scores[d] < best-2 || scores[d] < 0 })
}

// outline returns the tokens of text in lower case between spaces, with each quoted one reduced to
// its opening quote, and whether any name is in backticks.
func outline(text string) (words string, backticks bool) {
	// Whichever lexer gets further has the right idea of quotes and comments.
	tokens, other := script.Lex(text, expr.Postgres), script.Lex(text, expr.MySQL)
	if other.At(len(other)-1).Offset > tokens.At(len(tokens)-1).Offset || tokens.HasAny("`") {
		tokens = other
	}
	var out strings.Builder
	out.WriteString(" ; ")
	for _, t := range tokens {
		if t.Kind == script.Quoted || t.Kind == script.String {
			t.Text = t.Text[:1]
		}
		backticks = backticks || t.Text == "`"
		out.WriteString(t.Text)
		out.WriteByte(' ')
	}
	return strings.ToLower(out.String()), backticks
}
