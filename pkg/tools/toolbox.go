package tools

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"path/filepath"
	"time"

	"mcpd/pkg/audit"
	"mcpd/pkg/config"
	"mcpd/pkg/database"
	"mcpd/pkg/files"
	"mcpd/pkg/git"
	"mcpd/pkg/github"
	"mcpd/pkg/jobs"
	"mcpd/pkg/ollama"
	"mcpd/pkg/posts"
	"mcpd/pkg/store"
)

const (
	cacheBytes  = 256 << 20
	cacheAge    = 30 * 24 * time.Hour
	memoryBytes = 4 << 20
)

var errStopped = errors.New("mcpd was stopped")

// Toolbox holds the tools that one way in is granted, and what they work with.
type Toolbox struct {
	settings *config.Settings
	grants   *config.Grants
	tools    []*Tool
	log      *slog.Logger
	audit    *audit.Log
	guard    *files.Guard
	git      *git.Git
	github   *github.Client
	blog     *posts.Blog

	ollama *ollama.Client
	queue  *jobs.Queue
	cache  *store.Dir
	jobs   *jobs.Board[storedResult]

	databases database.Connections

	// life ends every call and job when it is done.
	life context.Context //nolint:containedctx // It is the toolbox's own, not a call's.
	stop context.CancelCauseFunc
}

// New returns a toolbox. It opens nothing until a call needs it. Audit lines are copied to auditEcho.
func New(settings *config.Settings, way config.Way, log *slog.Logger, auditEcho io.Writer) *Toolbox {
	state := func(name string) string { return filepath.Join(settings.StateDir, name) }
	o := settings.Ollama
	// Each Ollama has its own slots and its own models.
	server := fmt.Sprintf("%.6x", sha256.Sum256([]byte(serverKey(o))))
	if !way.IsMCP() {
		o.MaxQueue = math.MaxInt32
	}
	b := &Toolbox{
		settings: settings,
		grants:   settings.Grants(way),
		tools:    All(),
		log:      log,
		audit:    audit.NewLog(AuditDir(settings), settings.AuditRetentionDays, auditEcho),
		queue:    jobs.NewQueue(filepath.Join(state("locks"), server), o.MaxConcurrency, o.MaxQueue),
		cache:    store.New(state("cache"), cacheBytes, cacheAge),
	}
	b.life, b.stop = context.WithCancelCause(context.Background())
	b.databases = grantedDatabases(settings.SQL, b.grants)
	b.guard = files.NewGuard(b.grants.Policy)
	b.git, b.github = b.newGit(), b.newGitHub()
	b.blog = newBlog(settings, b.grants)
	b.jobs = jobs.NewBoard[storedResult](b.life, state("jobs"))
	b.ollama = ollama.NewClient(ollama.Options{
		URL: o.URL, DefaultModel: o.DefaultModel, DeepModel: o.DeepModel, NumCtx: o.NumCtx,
		Timeout: o.Timeout, MaxDuration: o.MaxDuration, AllowCloud: o.AllowCloud, HideAddress: way.IsHTTP(),
		Memory: store.New(filepath.Join(state("models"), server), memoryBytes, math.MaxInt64), Pulse: b.queue,
	})
	return b
}

// serverKey is the same for each common spelling of one server.
func serverKey(o config.Ollama) string {
	host := o.URL.Hostname()
	if host == "localhost" || host == "::1" {
		host = "127.0.0.1"
	}
	return host + ":" + o.URL.Port()
}

// AuditDir is the folder of the audit log.
func AuditDir(settings *config.Settings) string { return filepath.Join(settings.StateDir, "audit") }

// Grants is what the toolbox's callers may reach.
func (b *Toolbox) Grants() *config.Grants { return b.grants }

// Stop ends all calls and jobs. Each returns or stores what it has so far.
func (b *Toolbox) Stop() { b.stop(errStopped) }

// Close stops the toolbox, waits for its jobs, and lets go of what it holds.
func (b *Toolbox) Close() {
	b.Stop()
	b.jobs.Close()
	b.ollama.Close()
	b.databases.Close()
	b.audit.Close()
}

// Offer is a tool as one way in sees it.
type Offer struct {
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Schema      Schema  `json:"inputSchema"`
	Effects     Effects `json:"-"`
}

// Offers lists the granted tools, with their granted arguments.
func (b *Toolbox) Offers() (offers []Offer) {
	for _, tool := range b.tools {
		if tool.Needs.check(b.grants) != nil {
			continue
		}
		offer := Offer{Name: tool.Name, Description: tool.Description, Effects: tool.Effects, Schema: objectOf(granted(tool.Params, b.grants))}
		if tool.generates {
			offer.Effects = Effects{Writes: b.grants.Saving.On, Remote: b.settings.Ollama.AllowCloud}
			describeSources(offer, b.grants)
		}
		offers = append(offers, offer)
	}
	return offers
}
