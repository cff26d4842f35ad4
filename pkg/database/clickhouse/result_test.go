package clickhouse

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"mcpd/internal/check"
	"mcpd/pkg/database/engine"
)

// Debian's server is too old to end an answer in this way.
func TestAMarkedErrorAfterSomeRows(t *testing.T) {
	const body = "a\nString\nfirst\n\r\n__exception__\r\ntag\r\nCode: 395. DB::Exception: thrown. (version 26.1)\n48 tag\r\n__exception__\r\n"
	response := &http.Response{Header: http.Header{"X-Clickhouse-Exception-Tag": {"tag"}}, Body: io.NopCloser(strings.NewReader(body))}
	check.Fails(t, newResult(response).readInto(&engine.Rows{}), "Code: 395. DB::Exception: thrown")
}
