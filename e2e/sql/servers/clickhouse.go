package servers

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
)

const clickHouseConfig = `<yandex>
	<logger><console>1</console><level>error</level></logger>
	<listen_host>127.0.0.1</listen_host><http_port>%s</http_port>
	<path>%s/</path><users_config>users.xml</users_config><mark_cache_size>5368709120</mark_cache_size><timezone>UTC</timezone>
</yandex>`

// ClickHouse starts ClickHouse. Its users reader and tuner have readonly set to 1 and 2,
// and tuner's results are cut at a limit.
func ClickHouse(t testing.TB) *Server {
	t.Helper()
	s := newServer(t, "clickhouse")
	var profiles, users string
	for readonly, name := range []string{"admin", "reader", "tuner"} {
		overflow := []string{"throw", "throw", "break"}[readonly]
		profiles += fmt.Sprintf("<%s><readonly>%d</readonly><result_overflow_mode>%s</result_overflow_mode></%[1]s>", name, readonly, overflow)
		users += fmt.Sprintf("<%s><password>%s</password><networks><ip>127.0.0.1</ip></networks><profile>%[1]s</profile><quota>default</quota></%[1]s>", name, Password)
	}
	check.Write(t, s.Dir, "users.xml", "<yandex><profiles><default/>"+profiles+"</profiles><users>"+users+"</users><quotas><default/></quotas></yandex>")
	config := check.Write(t, s.Dir, "config.xml", fmt.Sprintf(clickHouseConfig, s.port(), s.Dir))
	database := "default"
	s.Try = func(sql string) (string, error) {
		response, err := http.Post(strings.NewReplacer("clickhouse:", "http:", "/shop", "/?database="+database).Replace(s.URL("admin")), "", strings.NewReader(sql))
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if response.StatusCode != http.StatusOK {
			return "", errors.New(string(body))
		}
		return strings.TrimSpace(string(body)), err
	}
	s.start(s.command(rig.Need(t, "clickhouse"), "--config-file="+config), "CREATE DATABASE shop")
	database = "shop"
	return s
}
