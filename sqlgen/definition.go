package sqlgen

import (
	"strings"

	"github.com/twdb/twdb/schema"
	"github.com/twdb/twdb/schema/expr"
)

// Definition returns a schema's statements as they are run: after the settings that schemas are
// written for, and with neighbours in one transaction where the engine allows, so that seed rows
// meet deferred constraints and commits are few.
func Definition(d expr.Dialect, statements []schema.Statement) []schema.Statement {
	var all []schema.Statement
	for _, sql := range dialects[d].beforeSchema {
		all = append(all, schema.Statement{SQL: sql})
	}
	batched := func(i int) bool {
		return i >= 0 && i < len(statements) && (statements[i].Data || d == expr.SQLite && !startsWith(statements[i].SQL, "PRAGMA"))
	}
	for i, s := range statements {
		if batched(i) && !batched(i-1) {
			all = append(all, schema.Statement{SQL: "BEGIN", Pos: s.Pos})
		}
		if all = append(all, s); batched(i) && !batched(i+1) {
			all = append(all, schema.Statement{SQL: "COMMIT", Pos: s.Pos})
		}
	}
	return all
}

func startsWith(sql, word string) bool {
	return strings.EqualFold(sql[:min(len(sql), len(word))], word)
}

// define writes a statement of the schema as sqlite3 and psql read it.
func define(s schema.Statement) string {
	text := endLine(s.SQL) + ";\n"
	if startsWith(s.SQL, "COPY") {
		text += s.CopyData + "\\.\n"
	}
	return text
}

// defineMySQL keeps the client from ending a trigger or routine at the first semicolon in its body.
func defineMySQL(s schema.Statement) string {
	if !strings.Contains(s.SQL, ";") {
		return endLine(s.SQL) + ";\n"
	}
	delimiter := ";;"
	for strings.Contains(s.SQL, delimiter) {
		delimiter += ";"
	}
	return "DELIMITER " + delimiter + "\n" + s.SQL + "\n" + delimiter + "\nDELIMITER ;\n"
}

// endLine keeps a terminator out of a comment on a statement's last line.
func endLine(sql string) string {
	if last := sql[strings.LastIndexByte(sql, '\n')+1:]; strings.Contains(last, "--") || strings.Contains(last, "#") {
		return sql + "\n"
	}
	return sql
}
