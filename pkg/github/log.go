package github

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"mcpd/internal/lazy"
	"mcpd/pkg/redact"
	"mcpd/pkg/source"
)

// maxLogBytes is how much of a log's end is kept.
const maxLogBytes = 2 << 20

var (
	timestamp = lazy.Regexp(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z ?`)
	// Colours and cursor moves, links and titles, and the choice of a character set.
	escape = lazy.Regexp(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][0-~])`)
)

// jobLog is a log, or its end, without timestamps, colours or credentials.
type jobLog struct{ source.Document }

func (r *Repo) download(ctx context.Context, job int64) (jobLog, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.MaxDuration, fmt.Errorf("it took over %s. Raise GIT_MAX_DURATION", r.MaxDuration))
	defer cancel()
	q := r.request(fmt.Sprintf("actions/jobs/%d/logs", job), readActions)
	q.what = "the log"
	for range mostHops {
		response, err := r.send(ctx, q)
		if err != nil {
			return jobLog{}, err
		}
		if response.StatusCode < http.StatusMultipleChoices {
			log, err := readLog(response.Body)
			if response.Body.Close(); err != nil {
				err = r.unreachable(ctx, q, err)
			}
			return log, err
		}
		response.Body.Close()
		to, err := response.Location()
		if err != nil || to.Scheme != "https" {
			break
		}
		// A repository that has moved redirects within the API. Storage gets no token, wherever it is.
		q.address, q.anonymous = to.String(), q.anonymous || response.StatusCode != http.StatusMovedPermanently
	}
	return jobLog{}, errors.New("GitHub redirects it to no HTTPS address that has it. See it on GitHub")
}

// readLog keeps the end of a log of any length.
func readLog(body io.Reader) (jobLog, error) {
	var kept bytes.Buffer
	dropped := 0
	for ended := false; !ended; {
		_, err := io.CopyN(&kept, body, maxLogBytes)
		if ended = errors.Is(err, io.EOF); err != nil && !ended {
			return jobLog{}, err
		}
		if over := kept.Len() - maxLogBytes; over > 0 {
			// Half a line could hold half a credential.
			rest := bytes.IndexByte(kept.Bytes()[over-1:], '\n')
			if rest < 0 {
				rest = kept.Len() - over
			}
			dropped += bytes.Count(kept.Next(over+rest), []byte("\n"))
		}
	}
	var log jobLog
	log.FirstLine = dropped + 1
	log.Text, log.Redactions = redact.Excerpt(plain(kept.String()))
	return log, nil
}

// plain leaves of each line what a terminal would show. Every line keeps its number.
func plain(log string) string {
	var out strings.Builder
	out.Grow(len(log))
	for line := range strings.Lines(log) {
		line = strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "\uFEFF")
		line = line[len(timestamp().FindString(line)):]
		// A progress bar draws itself again after each carriage return.
		line = line[strings.LastIndexByte(line, '\r')+1:]
		if strings.Contains(line, "\x1b") {
			line = escape().ReplaceAllString(line, "")
		}
		out.WriteString(strings.ReplaceAll(visible(strings.ToValidUTF8(line, "\uFFFD")), "\n", " "))
		out.WriteByte('\n')
	}
	return out.String()
}

func (l jobLog) lines() int { return l.FirstLine - 1 + source.Rows(l.Text) }

// excerpt is some lines of a log, and the number of the first.
type excerpt struct {
	text  string
	first int
}

// ends returns the last lines before the runner's own clean-up, within room bytes. If later
// steps have pushed the last error out of those, the lines up to it come first.
func (l jobLog) ends(count, room int) []excerpt {
	if l.Text == "" {
		return nil
	}
	lastError := strings.LastIndex(l.Text, "##[error]")
	if lastError < 0 {
		return []excerpt{l.before(len(l.Text), count, room)}
	}
	stop, afterError := len(l.Text), lastError+strings.IndexByte(l.Text[lastError:], '\n')+1
	if cleanUp := strings.Index(l.Text[lastError:], "\nPost job cleanup.\n"); cleanUp >= 0 {
		stop = lastError + cleanUp + 1
	}
	if end := l.before(stop, count, room); end.first < l.FirstLine+source.Rows(l.Text[:afterError]) {
		return []excerpt{end}
	}
	return []excerpt{l.before(afterError, count, room/2), l.before(stop, count, room/2)}
}

// before returns as many of the lines before an offset as fit in room bytes.
func (l jobLog) before(offset, count, room int) excerpt {
	const longestLine = 500
	rows := strings.SplitAfter(l.Text[:offset], "\n")
	from := len(rows) - 1
	for ; from > 0 && count > 0 && room > 0; count-- {
		from--
		row := strings.TrimSuffix(rows[from], "\n")
		if short := fmt.Sprintf("%.*s", longestLine, row); short != row {
			rows[from] = fmt.Sprintf("%s [and %d more bytes]\n", short, len(row)-len(short))
		}
		room -= len(rows[from])
	}
	return excerpt{strings.Join(rows[from:], ""), l.FirstLine + from}
}
