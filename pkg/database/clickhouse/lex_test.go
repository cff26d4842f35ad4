package clickhouse

import (
	"testing"

	"mcpd/pkg/database/sqltext/sqltexttest"
)

func FuzzGate(f *testing.F) {
	sqltexttest.Fuzz(f, func(sql string) error {
		tokens, err := gate(sql)
		if err == nil {
			_, err = new(walk).tablesOf(tokens, "shop", "")
		}
		return err
	}, "sleep(1)", nil)
}
