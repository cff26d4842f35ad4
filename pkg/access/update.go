package access

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Draft is an application as an edit would have it.
type Draft struct {
	fields object
	notes  []string
}

// Edit makes a Draft of an application, and leaves the application alone.
type Edit func(*App) Draft

// Outcome is an application, and what an edit changed in it or would change.
type Outcome struct {
	App     *App         `json:"application"`
	Changes []Difference `json:"changes"`
	Applied bool         `json:"applied"`
}

// Plan says what an edit would change.
func (c *Client) Plan(app *App, edit Edit) (Outcome, error) {
	outcome, draft, err := plan(app, edit)
	for _, note := range draft.notes {
		c.Tell(note)
	}
	return outcome, err
}

func plan(app *App, edit Edit) (outcome Outcome, draft Draft, err error) {
	draft = edit(app)
	outcome = Outcome{App: app, Changes: append([]Difference{}, compare("", encode(app.raw), encode(draft.fields))...)}
	if len(outcome.Changes) > 0 {
		err = app.checkWritable()
	}
	return outcome, draft, err
}

// Apply makes an edit, unless it would change nothing, and then reads the application again to verify it.
func (c *Client) Apply(ctx context.Context, app *App, edit Edit) (Outcome, error) {
	outcome, err := c.Plan(app, edit)
	if err != nil || len(outcome.Changes) == 0 {
		return outcome, err
	}
	var draft Draft
	stale := false
	err = c.patiently(ctx, func() error {
		// There is no ETag, so after a wait the old copy could undo somebody's change.
		if stale {
			answer, err := c.send(ctx, http.MethodGet, app.path(), nil)
			if err == nil {
				outcome.App, err = parseApp(app.scope, answer.Result)
			}
			if err != nil {
				return err
			}
		}
		stale = true
		var err error
		if _, draft, err = plan(outcome.App, edit); err == nil {
			_, err = c.send(ctx, http.MethodPut, app.path(), requestBody(draft.fields))
		}
		return err
	})
	if err != nil {
		return outcome, err
	}
	if outcome.App, err = c.read(ctx, app); err != nil {
		return outcome, fmt.Errorf("the change was sent, but could not be verified: %w", err)
	}
	outcome.Applied = true
	return outcome, verify(draft.fields, outcome.App)
}

// requestBody is a whole application for a PUT or a POST. A policy goes as a link: sent whole, it would be copied or rewritten.
func requestBody(fields object) object {
	body := fields.without("id", "uid", "aud", "created_at", "updated_at")
	if links, err := decode[[]policyLink](fields["policies"]); err == nil && links != nil {
		body["policies"] = encode(links)
	}
	return body
}

// verify wants all that was sent or kept to be there. Cloudflare may add defaults, and leave out what is false or empty.
func verify(wanted object, stored *App) error {
	var wrong []string
	for _, d := range compare("", encode(wanted), encode(stored.raw)) {
		addedDefault := d.Old == nil && d.Field != "policies" && !strings.HasSuffix(d.Field, "allowed_uris")
		leftOut := d.New == nil && slices.Contains([]string{"false", `""`, "0"}, string(d.Old))
		if !addedDefault && !leftOut {
			wrong = append(wrong, d.String())
		}
	}
	if len(wrong) == 0 {
		return nil
	}
	return errors.New("the application is not as it was sent. Look at it in the dashboard, and put back what was lost. From sent to stored:\n  " +
		strings.Join(wrong, "\n  "))
}
