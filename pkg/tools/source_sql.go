package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"mcpd/pkg/database"
	"mcpd/pkg/database/engine"
	"mcpd/pkg/source"
)

func sqlSource() SourceKind {
	return SourceKind{
		Prefix: "sql:", Form: "sql:CONNECTION:SELECT …", Needs: needsDatabases, read: readSQL,
		Meaning: "A query's rows, up to 10,000, under the same guard as `run_query`",
	}
}

func readSQL(ctx context.Context, c *call, spec string, into *source.Set) error {
	var args RunQueryArgs
	if args.Connection, args.SQL, _ = strings.Cut(spec, ":"); strings.TrimSpace(args.SQL) == "" {
		return errors.New("want sql:CONNECTION:SELECT …. list_connections shows the connections")
	}
	began := time.Now()
	// Escapes can double the text, which must stay within the limit of one file.
	rows, err := c.query(ctx, args, engine.Limits{Rows: engine.MaxCount, CellBytes: 1 << 20, TotalBytes: 12 << 20})
	var answer database.Answer
	if err == nil {
		answer = database.NewAnswer(rows)
	}
	c.recordQuery(args, finished{result: Result{Body: Text(""), Incomplete: answer.Truncated}, err: err, cancelled: ctx.Err() != nil, took: time.Since(began)})
	if err != nil {
		return err
	}
	name := fmt.Sprintf("sql:%s:%.200s", args.Connection, strings.Join(strings.Fields(args.SQL), " "))
	text := answer.Lines("NULL")
	for _, note := range answer.Notes {
		// The model must know too, or it would speak of a part as the whole.
		cause, _, _ := strings.Cut(strings.ReplaceAll(note, "\n", " "), ". ")
		text = "[" + cause + "]\n" + text
		if note = "sql:" + args.Connection + ": " + note; answer.Truncated {
			into.Miss(note)
		} else {
			into.Note(note)
		}
	}
	document, err := source.NewDocument(name, []byte(text))
	if err != nil {
		return err
	}
	return into.Add(document)
}

// recordQuery gives a source's query the audit line that run_query would have.
func (c *call) recordQuery(args RunQueryArgs, f finished) {
	raw, _ := json.Marshal(args) // Strings always encode.
	f.given, _ = parseArguments(raw)
	f.kind, f.tool, f.request = "tool", c.find(runQueryName), Request{Identity: c.Identity, Tool: runQueryName}
	c.record(f)
}
