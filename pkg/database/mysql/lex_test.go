package mysql

import (
	"testing"

	"mcpd/pkg/database/sqltext/sqltexttest"
)

func fuzzMode(f *testing.F, sqlMode string) {
	f.Helper()
	sqltexttest.Fuzz(f, func(sql string) error {
		tokens, err := modeOf(sqlMode).gate(sql)
		tablesOf(tokens, "shop")
		return err
	}, "sleep(1)", nil)
}

func FuzzGate(f *testing.F) { fuzzMode(f, "") }

func FuzzGateInOtherModes(f *testing.F) { fuzzMode(f, "ANSI_QUOTES,NO_BACKSLASH_ESCAPES,MSSQL") }
