package mysql

import (
	"slices"
	"strings"

	"mcpd/pkg/database/engine"
	"mcpd/pkg/database/sqltext"
)

var (
	acting = []string{
		"sleep", "benchmark", "get_lock", "release_lock", "release_all_locks", "load_file", "nextval", "setval",
		"master_pos_wait", "source_pos_wait", "master_gtid_wait", "wait_for_executed_gtid_set", "wait_until_sql_thread_after_gtids",
		"wsrep_sync_wait_upto_gtid", "binlog_gtid_pos", "sys_exec", "sys_eval", "sys_get", "sys_set",
	}
	// actingFamilies start the names of plugins' functions, which only an administrator can list.
	actingFamilies = []string{
		"group_replication_", "asynchronous_connection_failover_", "service_get_", "service_release_", "version_tokens_",
		"keyring_", "audit_log_", "audit_api_", "mysql_firewall_", "set_firewall_", "spider_", "mroonga_command", "load_rewrite_rules",
	}
	// common are keywords and built-ins that come before a parenthesis. Not looking them up is only quicker.
	common = []string{
		"select", "from", "join", "on", "using", "where", "and", "or", "not", "in", "exists", "as", "union", "all", "values", "by", "when", "then", "else",
		"if", "ifnull", "coalesce", "concat", "round", "lower", "upper", "convert", "decimal", "char", "replace", "left", "right",
	}
	// commonIfTouching are built in only with no space before the parenthesis. With one, the name can be a stored function's.
	commonIfTouching = []string{"count", "sum", "min", "max", "avg", "cast", "now", "curdate", "substring", "trim", "extract", "group_concat", "date_add", "date_sub"}
)

// checkBuiltIns refuses what can be told from the text of a statement or a view.
func checkBuiltIns(tokens sqltext.Tokens, via string) error {
	for i, token := range tokens {
		switch {
		case token.Is(":="):
			return engine.Refuse(":= assigns to a variable. Use a window function or a WITH")
		case tokens.Follows(i, "next", "value", "for"):
			return engine.Refuse("NEXT VALUE FOR advances a sequence")
		case !tokens.IsCall(i):
			continue
		}
		name := strings.ToLower(token.Text)
		if slices.Contains(acting, name) || sqltext.StartsWithAny(name, actingFamilies...) || (name == "last_insert_id" && !tokens.At(i+2).Is(")")) {
			return engine.RefuseBuiltIn(token.Text, via)
		}
	}
	return nil
}

func isCommon(name, parenthesis sqltext.Token) bool {
	return name.Is(common...) || (name.Is(commonIfTouching...) && name.Start+name.Size == parenthesis.Start)
}

// isPlain is false for a name that the server, which ignores accents and trailing spaces, may take for another.
func isPlain(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' })
}
