package postgres

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// stableButActing matches the built-in functions that are not VOLATILE and yet run
// other SQL or use up a transaction id. The server and Go read the pattern alike.
const stableButActing = `^((table|schema|database|query|cursor)_to_xml.*|txid_current|pg_current_xact_id)$`

var stableButActingPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(stableButActing) })

func actsThoughStable(name string) bool { return stableButActingPattern().MatchString(name) }

// runsSQLText are the STABLE functions of the standard extensions that build or take a query as text.
var runsSQLText = []string{"crosstab", "crosstab2", "crosstab3", "crosstab4", "connectby", "xpath_table"}

// viewsOfFiles are the catalog's views that read the server's files. named.sql lists them too.
var viewsOfFiles = []string{"pg_file_settings", "pg_hba_file_rules", "pg_ident_file_mappings"}

// harmless are VOLATILE only because their result changes. A name counts only for
// a built-in or a compiled function, so a function in SQL cannot borrow it.
var harmless = []string{
	"random", "random_normal", "array_sample", "array_shuffle", "clock_timestamp", "timeofday", "current_query",
	"gen_random_uuid", "uuidv4", "uuidv7", "currval", "lastval", "pg_sequence_last_value", "pg_get_sequence_data",
	"pg_database_size", "pg_tablespace_size", "pg_relation_size", "pg_table_size", "pg_indexes_size", "pg_total_relation_size",
	"pg_partition_tree", "pg_partition_ancestors", "pg_collation_actual_version", "pg_database_collation_actual_version",
	"pg_blocking_pids", "pg_safe_snapshot_blocking_pids", "pg_lock_status", "pg_prepared_xact", "pg_notification_queue_usage",
	"pg_is_in_recovery", "pg_is_wal_replay_paused", "pg_get_wal_replay_pause_state", "pg_jit_available",
	"pg_current_wal_lsn", "pg_current_wal_insert_lsn", "pg_current_wal_flush_lsn",
	"pg_last_wal_receive_lsn", "pg_last_wal_replay_lsn", "pg_last_xact_replay_timestamp",
	"pg_xact_status", "txid_status", "pg_xact_commit_timestamp", "pg_last_committed_xact", "pg_get_multixact_members",
	"pg_control_system", "pg_control_checkpoint", "pg_control_init", "pg_control_recovery", "lo_get",
	"pg_get_backend_memory_contexts", "pg_get_shmem_allocations", "pg_get_wal_resource_managers", "pg_xact_commit_timestamp_origin",
	// Those of the common extensions.
	"pg_stat_statements", "pg_stat_statements_info", "pg_buffercache_pages", "pgstattuple", "pgstattuple_approx", "pgstatindex",
	"gen_random_bytes", "gen_salt", "uuid_generate_v1", "uuid_generate_v1mc", "uuid_generate_v4", "normal_rand", "st_generatepoints",
}

func isHarmless(name string) bool {
	return slices.Contains(harmless, name) || strings.HasPrefix(name, "pg_stat_get_")
}
