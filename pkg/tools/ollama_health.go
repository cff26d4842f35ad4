package tools

import (
	"context"
	"fmt"
	"strings"

	"mcpd/pkg/config"
	"mcpd/pkg/jobs"
	"mcpd/pkg/ollama"
)

// diagnoses look for trouble in the features other than Ollama. Each returns
// warnings, and must tell a caller only of what it is granted.
func diagnoses() []func(context.Context, *Toolbox) []string {
	return []func(context.Context, *Toolbox) []string{
		diagnoseGit,
		diagnosePosts,
		diagnoseDatabases,
	}
}

// Diagnose returns the warnings of every granted feature other than Ollama.
func (b *Toolbox) Diagnose(ctx context.Context) (warnings []string) {
	for _, diagnose := range diagnoses() {
		warnings = append(warnings, diagnose(ctx, b)...)
	}
	return warnings
}

// Health is the state of Ollama and of each feature.
type Health struct {
	// OK is set if a generation can be expected to work.
	OK bool `json:"ok"`
	// URL is left out over HTTP.
	URL      string           `json:"url,omitempty"`
	Version  string           `json:"version,omitempty"`
	Error    string           `json:"error,omitempty"`
	Models   []ModelInUse     `json:"models"`
	Queue    jobs.Load        `json:"queue"`
	Roots    []string         `json:"roots,omitempty"`
	Features []config.Feature `json:"features,omitempty"`
	Warnings []string         `json:"warnings,omitempty"`
}

// ModelInUse is what an alias stands for.
type ModelInUse struct {
	Alias  string `json:"alias"`
	Name   string `json:"name,omitempty"`
	Window int    `json:"window,omitempty"`
	Loaded bool   `json:"loaded"`
	Error  string `json:"error,omitempty"`
}

func healthTool() *Tool {
	return define(Tool{Name: "ollama_health", Description: "Diagnose Ollama, the models in use, the queue and each feature."}, health)
}

func health(ctx context.Context, c *call, _ struct{}) (Result, error) {
	h := Health{Queue: c.queue.Load(), Models: []ModelInUse{}}
	h.Queue.MaxWaiting = c.settings.Ollama.MaxQueue
	c.examineOllama(ctx, &h)
	local := !c.grants.Way.IsHTTP()
	if local {
		h.URL, h.Warnings = c.ollama.Address(), append(h.Warnings, c.settings.Warnings...)
	}
	for _, root := range c.guard.Roots() {
		h.Roots = append(h.Roots, root.Shown)
	}
	for _, feature := range c.grants.Features() {
		if local || feature.On {
			h.Features = append(h.Features, feature)
		}
	}
	h.Warnings = append(h.Warnings, c.Diagnose(ctx)...)
	return Result{Body: h, Failed: !h.OK}, nil
}

func (c *call) examineOllama(ctx context.Context, h *Health) {
	var err error
	if h.Version, err = c.ollama.Version(ctx); err != nil {
		h.Error = err.Error()
		return
	}
	if err := ollama.CheckVersion(h.Version); err != nil {
		h.Warnings = append(h.Warnings, err.Error())
	}
	loaded, err := c.ollama.Loaded(ctx)
	if err != nil {
		h.Warnings = append(h.Warnings, "the loaded models are unknown: "+err.Error())
	}
	h.OK, h.Models = true, c.modelsInUse(ctx)
	for i, use := range h.Models {
		h.OK = h.OK && use.Error == ""
		for _, model := range loaded {
			h.Models[i].Loaded = h.Models[i].Loaded || model.Name == use.Name
		}
	}
	for _, model := range loaded {
		switch {
		case model.SizeVRAM == 0:
			h.Warnings = append(h.Warnings, model.Name+" runs on the CPU alone, which is slow for large input")
		case model.SizeVRAM < model.Size:
			h.Warnings = append(h.Warnings, fmt.Sprintf("%s spills out of VRAM (%d%% of it is on the GPU), which makes it "+
				"several times slower. Lower OLLAMA_NUM_CTX, or use a smaller model", model.Name, model.SizeVRAM*100/model.Size))
		}
	}
}

func (c *call) modelsInUse(ctx context.Context) (inUse []ModelInUse) {
	for _, alias := range []string{ollama.Fast, ollama.Deep} {
		model, err := c.ollama.Choose(ctx, alias)
		use := ModelInUse{Alias: alias, Name: model.Name, Window: model.Window}
		if err != nil {
			use.Error = err.Error()
		}
		inUse = append(inUse, use)
	}
	return inUse
}

func (h Health) String() string {
	var out strings.Builder
	switch {
	case h.Error != "":
		fmt.Fprintf(&out, "Ollama: %s\n", h.Error)
	case h.URL != "":
		fmt.Fprintf(&out, "Ollama: %s at %s\n", h.Version, h.URL)
	default:
		fmt.Fprintf(&out, "Ollama: %s\n", h.Version)
	}
	for _, use := range h.Models {
		fmt.Fprintf(&out, "Model %s: %s\n", use.Alias, use)
	}
	fmt.Fprintf(&out, "Queue: %d of %d running, %d waiting (at most %d)\n", h.Queue.Running, h.Queue.Slots, h.Queue.Waiting, h.Queue.MaxWaiting)
	if len(h.Roots) > 0 {
		fmt.Fprintf(&out, "Roots: %s\n", strings.Join(h.Roots, "; "))
	}
	if len(h.Features) > 0 {
		out.WriteString("For MCP clients:\n")
	}
	for _, feature := range h.Features {
		fmt.Fprintf(&out, "%s\n", feature)
	}
	for _, warning := range h.Warnings {
		fmt.Fprintf(&out, "Warning: %s\n", warning)
	}
	return out.String()
}

func (m ModelInUse) String() string {
	switch {
	case m.Error != "":
		return m.Error
	case m.Loaded:
		return fmt.Sprintf("%s, window %d, loaded", m.Name, m.Window)
	}
	return fmt.Sprintf("%s, window %d", m.Name, m.Window)
}
