package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"mcpd/e2e/rig"
	"mcpd/internal/check"
	"mcpd/pkg/access/accesstest"
	"mcpd/pkg/ollama/ollamatest"
)

const (
	benchToken   = "0123456789abcdef"
	bearer       = "Authorization: Bearer " + benchToken
	sessionEra   = "2025-11-25"
	statelessEra = "2026-07-28"
)

// httpServer is the release mcpd http, with its log in a file as a service would have it.
type httpServer struct {
	*rig.Process
	b            *testing.B
	address, log string
}

func serveHTTP(b *testing.B, u *rig.User) *httpServer {
	b.Helper()
	log, err := os.CreateTemp(u.Home, "log")
	check.OK(b, err)
	defer log.Close()
	s := &httpServer{b: b, address: rig.FreeAddress(b), log: log.Name()}
	command := u.Set("MCPD_LISTEN="+s.address, "MCP_AUTH_TOKEN="+benchToken, "HTTP_ALLOW_FILES=true").Command(release("mcpd"), "http")
	command.Stderr = log
	s.Process = rig.Start(b, command)
	check.Eventually(b, "mcpd http listens", func() bool { return rig.Listening(s.address) })
	return s
}

// goroutines ends the server, whose last words list them. The runtime's own are left out.
func (s *httpServer) goroutines() int {
	check.OK(s.b, s.Process.Process.Signal(syscall.SIGQUIT))
	s.Status()
	dump := check.Read(s.b, s.log)
	return strings.Count(dump, "\ncreated by ") - strings.Count(dump, "\ncreated by runtime.")
}

// httpCaller is the thinnest MCP client over one connection, so that the time measured is the server's.
type httpCaller struct {
	net.Conn
	in           *bufio.Reader
	era, headers string
	lastID       int
}

// dial shakes hands if the era has that.
func (s *httpServer) dial(era, credential string) (*httpCaller, error) {
	conn, err := net.Dial("tcp", s.address)
	if err != nil {
		return nil, err
	}
	c := &httpCaller{Conn: conn, in: bufio.NewReader(conn), era: era, headers: credential + "\r\nMcp-Protocol-Version: " + era + "\r\n"}
	if era == sessionEra {
		c.send("", `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`)
		if err = c.receive(); err == nil {
			c.send("", `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
			err = c.receive()
		}
	}
	return c, err
}

// send leaves a failure for receive to find.
func (c *httpCaller) send(headers, body string) {
	fmt.Fprintf(c, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nAccept: application/json, text/event-stream\r\n"+
		"%s%sContent-Length: %d\r\n\r\n%s", c.headers, headers, len(body), body)
}

func (c *httpCaller) receive() error {
	response, err := http.ReadResponse(c.in, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if session := response.Header.Get("Mcp-Session-Id"); session != "" {
		c.headers += "Mcp-Session-Id: " + session + "\r\n"
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices || bytes.Contains(body, []byte(`"isError":true`)) || bytes.Contains(body, []byte(`"error":`)) {
		return fmt.Errorf("%s: %.300s", response.Status, body)
	}
	return err
}

func (c *httpCaller) begin(tool, args string) {
	headers, meta := "", ""
	if c.era == statelessEra {
		headers = "Mcp-Method: tools/call\r\nMcp-Name: " + tool + "\r\n"
		meta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	}
	c.lastID++
	c.send(headers, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s%s}}`, c.lastID, tool, args, meta))
}

func (c *httpCaller) call(tool, args string) error {
	c.begin(tool, args)
	return c.receive()
}

// crowd runs clients at once, of each era in turn. An error fails the benchmark.
func (s *httpServer) crowd(clients int, eras []string, credential string, work func(*httpCaller) error) {
	var all sync.WaitGroup
	for i := range clients {
		all.Go(func() {
			caller, err := s.dial(eras[i%len(eras)], credential)
			if err == nil {
				defer caller.Close()
				err = work(caller)
			}
			if err != nil {
				s.b.Error(err)
			}
		})
	}
	all.Wait()
}

var bothEras = []string{sessionEra, statelessEra}

func BenchmarkHTTPRate(b *testing.B) {
	team := accesstest.NewTeam()
	defer team.Close()
	u := rig.NewUser(b)
	u.Set("CF_ACCESS_TEAM_DOMAIN="+team.Domain, "CF_ACCESS_AUD=aud", "SSL_CERT_FILE="+check.Write(b, u.Home, "team.pem", team.CertificatePEM()))
	args := fmt.Sprintf(`{"path":%q}`, u.Write("a.go", check.Read(b, goSource(b)+"/errors/errors.go")))
	jwt := "Cf-Access-Jwt-Assertion: " + team.Key().Sign(team.Claims("aud", "me@example.com"))
	const clients, each = 16, 1500
	for _, way := range []struct{ name, credential string }{{"token", bearer}, {"Access JWT", jwt}} {
		for _, era := range bothEras {
			server, began := serveHTTP(b, u), time.Now()
			server.crowd(clients, []string{era}, way.credential, func(c *httpCaller) (err error) {
				for i := 0; i < each && err == nil; i++ {
					err = c.call("read_file", args)
				}
				return err
			})
			took := time.Since(began)
			server.Kill()
			cpu := server.ProcessState.UserTime() + server.ProcessState.SystemTime()
			row(fmt.Sprintf("`read_file` of 3 kB over HTTP, %s, protocol %s", way.name, era),
				fmt.Sprintf("%.0f calls/s", clients*each/took.Seconds()), ms(cpu/(clients*each))+" of the server's CPU a call")
		}
	}
}

func BenchmarkHTTPCrowd(b *testing.B) {
	u := rig.NewUser(b)
	u.Write("a.txt", "text")
	u.Model.Answer(func(c *ollamatest.Chat) {
		time.Sleep(5 * time.Millisecond)
		c.Reply("ok")
	})
	server := serveHTTP(b, u)
	const clients, each = 200, 50
	var answered, refused, failed atomic.Int64
	server.crowd(clients, bothEras, bearer, func(c *httpCaller) error {
		for range each {
			for tool, args := range map[string]string{"read_file": `{"path":"a.txt"}`, "ollama_chat": `{"prompt":"Hi","files":["a.txt"]}`} {
				switch err := c.call(tool, args); {
				case err == nil:
					answered.Add(1)
				case strings.Contains(err.Error(), "the queue is full"):
					refused.Add(1)
				default:
					failed.Add(1)
					b.Error(err)
				}
			}
		}
		return nil
	})
	row(fmt.Sprint(clients, " clients at once, reading and generating"), fmt.Sprint(answered.Load(), " answered"),
		fmt.Sprintf("%d refused by the queue, %d other errors", refused.Load(), failed.Load()), "peak "+mib(memory(b, server.Process.Process, "VmHWM")))
}

func BenchmarkHTTPAbandoned(b *testing.B) {
	const atOnce, settle = 10, 12 * time.Second
	after := func(calls int) (goroutines int, rss float64) {
		u := rig.NewUser(b).Set("OLLAMA_MAX_CONCURRENCY=10", "OLLAMA_MAX_QUEUE=100")
		started := make(chan struct{}, atOnce)
		u.Model.Answer(func(c *ollamatest.Chat) {
			c.Say("so far")
			started <- struct{}{}
			<-c.Gone
		})
		server := serveHTTP(b, u)
		var generating sync.WaitGroup
		for range calls / atOnce {
			generating.Add(atOnce)
			server.crowd(atOnce, bothEras, bearer, func(c *httpCaller) error {
				c.begin("ollama_chat", `{"prompt":"Hi"}`)
				<-started
				generating.Done()
				generating.Wait()
				return nil
			})
		}
		time.Sleep(settle)
		if running, _ := u.Model.Running(); running > 0 {
			b.Errorf("%d abandoned generations still run", running)
		}
		// An idle connection to Ollama is kept for a minute, with two goroutines.
		u.Model.CloseClientConnections()
		time.Sleep(time.Second)
		rss = memory(b, server.Process.Process, "VmRSS")
		return server.goroutines(), rss
	}
	for _, calls := range []int{0, atOnce, 1000} {
		goroutines, rss := after(calls)
		row(fmt.Sprintf("%s after %d abandoned calls", settle, calls), fmt.Sprint(goroutines, " goroutines"), mib(rss))
	}
}
