package sqlite

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"github.com/twdb/twdb/schema/expr"
)

// affinity applies SQLite's rules for a declared type, in their order. DecimalType stands for NUMERIC.
func affinity(name string) expr.Family {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch {
	case has("int"):
		return expr.IntType
	case has("char", "clob", "text"):
		return expr.TextType
	case has("blob"):
		return expr.BytesType
	case name == "":
		return expr.AnyType
	case has("real", "floa", "doub"):
		return expr.FloatType
	}
	return expr.DecimalType
}

// intended is what people mean by the names that SQLite lumps together as NUMERIC.
var intended = map[string]expr.Family{
	"numeric": expr.DecimalType, "decimal": expr.DecimalType, "dec": expr.DecimalType, "number": expr.DecimalType,
	"money": expr.DecimalType, "currency": expr.DecimalType,
	"bool": expr.BoolType, "boolean": expr.BoolType, "bit": expr.BoolType,
	"serial": expr.IntType, "bigserial": expr.IntType, "long": expr.IntType, "year": expr.IntType,
	"date": expr.DateType, "time": expr.TimeType,
	"datetime": expr.TimestampType, "datetime2": expr.TimestampType, "timestamp": expr.TimestampType,
	"timestamptz": expr.TimestampType, "smalldatetime": expr.TimestampType,
	"json": expr.JSONType, "jsonb": expr.JSONType,
	"uuid": expr.UUIDType, "guid": expr.UUIDType, "uniqueidentifier": expr.UUIDType,
	"string": expr.TextType, "enum": expr.TextType,
	"binary": expr.BytesType, "varbinary": expr.BytesType, "bytea": expr.BytesType, "image": expr.BytesType,
}

// columnType reads a declared type as its author meant it. SQLite enforces no size, but the
// application that wrote VARCHAR(20) expects one.
func columnType(n *ast.TypeName) *expr.Type {
	t := castType(n)
	if n == nil {
		return t
	}
	first, _, _ := strings.Cut(t.Name, " ")
	if t.Family == expr.DecimalType {
		t.Family = expr.AnyType
		if family, ok := intended[first]; ok {
			t.Family = family
		}
	}
	size := func(i int) int {
		if i >= len(n.Args) {
			return 0
		}
		value, _ := strconv.ParseInt(n.Args[i], 10, 32)
		return max(int(value), 0)
	}
	switch t.Family {
	case expr.TextType, expr.BytesType:
		t.Length = size(0)
	case expr.DecimalType:
		if size(0) <= 1000 {
			t.Precision, t.Scale = size(0), min(size(0), size(1))
		}
	case expr.TimeType, expr.TimestampType:
		t.Scale = 6
	case expr.IntType:
		t.Min, t.Max = math.MinInt64, math.MaxInt64
		if strings.Contains(t.Name, "unsigned") {
			t.Min = 0
		}
	}
	return t
}

// castType reads a type by its affinity alone, as CAST does.
func castType(n *ast.TypeName) *expr.Type {
	if n == nil {
		return &expr.Type{Family: expr.AnyType}
	}
	name := strings.ToLower(strings.Trim(n.Name, "\"'`[]"))
	t := &expr.Type{Family: affinity(name), Name: name, SQL: n.Raw}
	switch t.Family {
	case expr.IntType:
		t.Min, t.Max = math.MinInt64, math.MaxInt64
	case expr.FloatType:
		t.Precision = 53
	}
	return t
}
