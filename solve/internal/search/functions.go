package search

// role is what the search knows of a function beyond evaluating it. Every listed function is NULL
// where an argument is; only a partial one is NULL elsewhere too.
type role uint8

const (
	unlisted role = iota
	partial
	total
	lowers
	uppers
	trims
	// The rest give numbers.
	sizeOf
	rounds
	floors
	ceils
	truncates
	remainder
	power
	number
)

var functions = map[string]role{
	"date": partial, "datetime": partial, "time": partial, "julianday": partial, "unixepoch": partial,
	"strftime": partial, "array_length": partial, "sqrt": partial, "ln": partial, "log": partial,
	"->": partial, "->>": partial, "#>": partial, "#>>": partial, "json_extract": partial, "json_type": partial,

	"substr": total, "substring": total, "left": total, "right": total, "replace": total, "reverse": total,
	"ltrim": total, "rtrim": total, "starts_with": total, "date_trunc": total, "md5": total,
	"json_typeof": total, "jsonb_typeof": total, "json_unquote": total, "?": total, "@>": total, "<@": total, "&&": total,

	"lower": lowers, "lcase": lowers, "upper": uppers, "ucase": uppers, "trim": trims, "btrim": trims,

	"length": sizeOf, "char_length": sizeOf, "character_length": sizeOf, "octet_length": sizeOf,
	"cardinality": sizeOf, "json_array_length": sizeOf, "jsonb_array_length": sizeOf, "json_length": sizeOf,

	"round": rounds, "floor": floors, "ceil": ceils, "ceiling": ceils, "trunc": truncates, "truncate": truncates,
	"mod": remainder, "pow": power, "power": power,

	"extract": number, "date_part": number, "year": number, "month": number, "day": number, "hour": number,
	"datediff": number, "timestampdiff": number, "sign": number, "exp": number, "instr": number, "strpos": number, "position": number,
	"abs": number,
}
