package clickhouse

import (
	"slices"
	"strings"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/database/sqltext"
)

var (
	// acting are functions and table functions, in lower case. The server's own list of table functions adds to them.
	acting = []string{
		"sleep", "sleepeachrow", "file", "filecluster", "filesystem", "url", "urlcluster", "remote", "remotesecure", "cluster", "clusterallreplicas",
		"mysql", "postgresql", "sqlite", "mongodb", "redis", "odbc", "jdbc", "s3", "s3cluster", "gcs", "hdfs", "hdfscluster", "azureblobstorage",
		"executable", "eval", "input", "loop", "viewexplain", "catboostpool", "catboostevaluate", "modelevaluate", "hascolumnintable",
		"generateserialid", "getclienthttpheader",
		"aigenerate", "aiclassify", "aiextract", "aitranslate", "aiembed", "aisimilarity", "aifilter", "airedact",
	}
	// generators are the table functions that reach nothing which the guard has not seen.
	generators = []string{
		"numbers", "numbers_mt", "zeros", "zeros_mt", "primes", "generateseries", "generate_series", "generaterandom",
		"values", "sqlstandardvalues", "null", "format", "view", "viewifpermitted", "dictionary", "merge", "mergetreeindex",
	}
	formats = []string{
		"json", "tsv", "tabseparated", "tskv", "csv", "pretty", "vertical", "values", "native", "null", "xml", "rowbinary", "raw",
		"parquet", "arrow", "orc", "avro", "markdown", "template", "custom", "sqlinsert", "lineasstring",
	}
	// fixedSettings start the names of those that the guard, or the reading of a result, depends on.
	fixedSettings = []string{"readonly", "allow_ddl", "allow_introspection", "format_", "output_format_", "http_", "log_", "extremes", "max_execution_time", "cancel_"}
)

// gate returns the tokens of a single read that calls no built-in function which acts.
func gate(sql string) (sqltext.Tokens, error) {
	tokens, err := lexer.Read(sql, "exists", "from")
	if err != nil {
		return nil, err
	}
	for i, token := range tokens {
		next := tokens.At(i + 1)
		endsQuery := i+2 == len(tokens) || tokens.At(i+2).Is("settings")
		switch {
		case token.Is("format") && next.IsName() && endsQuery && sqltext.StartsWithAny(strings.ToLower(next.Text), formats...):
			return nil, engine.Refuse("FORMAT would change the form of the result. Leave it out")
		case token.Is("settings") && next.IsName() && tokens.At(i+2).Is("="):
			if err := checkSettings(tokens[i+1:]); err != nil {
				return nil, err
			}
		case token.Is("parallel") && next.Is("with"):
			return nil, engine.Refuse("PARALLEL WITH joins more than one statement. Send one at a time")
		}
	}
	return tokens, checkBuiltIns(tokens, "")
}

// checkSettings admits tuning. A text can hold an expression or name a table, unseen by the guard.
func checkSettings(tokens sqltext.Tokens) error {
	for i := 0; ; i += 4 {
		name, value := strings.ToLower(tokens.At(i).Text), tokens.At(i+2)
		isChoice := value.Kind == sqltext.String && (strings.HasSuffix(name, "_algorithm") || strings.HasSuffix(name, "_mode") || name == "session_timezone")
		if sqltext.StartsWithAny(name, fixedSettings...) || !tokens.At(i+1).Is("=") || (value.Kind != sqltext.Number && !value.Is("true", "false") && !isChoice) {
			return engine.Refuse("a query may not set %.60s to that. SETTINGS can tune a query, with a number or a choice of algorithm", name)
		}
		if !tokens.At(i + 3).Is(",") {
			return nil
		}
	}
}

func checkBuiltIns(tokens sqltext.Tokens, via string) error {
	for _, name := range callsOf(tokens) {
		if slices.Contains(acting, strings.ToLower(name)) {
			return engine.RefuseBuiltIn(name, via)
		}
	}
	return nil
}

// callsOf lists the functions that a text calls, or passes by name as in APPLY f and arrayMap(f, a).
func callsOf(tokens sqltext.Tokens) (names []string) {
	for i, token := range tokens {
		callee := strings.ToLower(tokens.At(i - 2).Text)
		passed := tokens.At(i-1).Is("(") && (callee == "apply" || (sqltext.StartsWithAny(callee, "array", "map") && tokens.At(i+1).Is(",")))
		if tokens.IsCall(i) || (token.IsName() && (passed || tokens.At(i-1).Is("apply"))) {
			names = append(names, token.Text)
		}
	}
	return names
}
