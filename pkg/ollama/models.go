package ollama

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ollama/ollama/api"
)

// The aliases of the two configured models.
const (
	Fast = "fast"
	Deep = "deep"
)

const (
	defaultWindow    = 16384
	defaultModelFile = "default-model"
)

// PullAdvice is for someone who has no model yet.
const PullAdvice = "Run: ollama pull qwen3:8b (or any chat model that fits your memory)"

// Model is a model that is ready to be asked.
type Model struct {
	Name, Digest string
	// Window is the num_ctx of every request to it, since a change would reload it.
	Window int
	Thinks bool
}

// Installed is a model that the server has.
type Installed struct{ api.ListModelResponse }

// IsCloud reports whether Ollama forwards the model's requests to another machine.
func (m Installed) IsCloud() bool { return m.RemoteHost != "" || isCloudName(m.Name) }

func isCloudName(name string) bool {
	name = strings.ToLower(name)
	colon := strings.LastIndexByte(name, ':')
	return colon >= 0 && (name[colon+1:] == "cloud" || strings.HasSuffix(name, "-cloud"))
}

// Installed lists the server's models, newest first.
func (c *Client) Installed(ctx context.Context) ([]Installed, error) {
	answer, err := ask[struct {
		Models []Installed `json:"models"`
	}](ctx, c, "/api/tags", nil)
	slices.SortStableFunc(answer.Models, func(a, b Installed) int { return b.ModifiedAt.Compare(a.ModifiedAt) })
	return answer.Models, err
}

// Choose returns the model for a name or an alias. It asks the server each time,
// since a name can come to mean another model, or one in the cloud.
func (c *Client) Choose(ctx context.Context, name string) (Model, error) {
	switch name = strings.TrimSpace(name); strings.ToLower(name) {
	case Fast:
		name = c.DefaultModel
	case Deep:
		name = cmp.Or(c.DeepModel, c.DefaultModel)
	}
	// Even /api/show would forward this name.
	if isCloudName(name) && !c.AllowCloud {
		return Model{}, cloudError(name)
	}
	installed, err := c.Installed(ctx)
	if err != nil {
		return Model{}, err
	}
	if name == "" {
		return c.automatic(ctx, installed)
	}
	if at := indexOf(installed, name); at >= 0 {
		return c.describe(ctx, installed[at], c.AllowCloud)
	}
	if isCloudName(name) {
		return c.describe(ctx, Installed{api.ListModelResponse{Name: name, Digest: name}}, c.AllowCloud)
	}
	names := make([]string, len(installed))
	for i, model := range installed {
		names[i] = model.Name
	}
	return Model{}, fmt.Errorf("model %q is not installed; installed: %s. Run: ollama pull %s",
		name, cmp.Or(strings.Join(names, ", "), "none"), pullName(name))
}

// pullName keeps a caller's odd text out of a command that someone may paste.
func pullName(name string) string {
	if strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._:/-") != "" {
		return "MODEL"
	}
	return name
}

func indexOf(installed []Installed, name string) int {
	return slices.IndexFunc(installed, func(m Installed) bool {
		return strings.EqualFold(m.Name, name) || strings.EqualFold(m.Name, name+":latest")
	})
}

// automatic picks the newest local chat model and keeps to it, so that pulling
// another does not change the answers or spoil the cache.
func (c *Client) automatic(ctx context.Context, installed []Installed) (Model, error) {
	remembered, _ := c.Memory.Read(defaultModelFile) // Nothing is remembered at first.
	if at := indexOf(installed, string(remembered)); at >= 0 {
		installed = append([]Installed{installed[at]}, installed...)
	}
	for _, candidate := range installed {
		model, err := c.describe(ctx, candidate, false)
		if errors.Is(err, errUnfit) {
			continue
		}
		if err == nil && model.Name != string(remembered) {
			_ = c.Memory.Write(defaultModelFile, []byte(model.Name)) // Then it is chosen afresh next time.
		}
		return model, err
	}
	return Model{}, fmt.Errorf("the Ollama at %s has no local chat model. %s", c.Address(), PullAdvice)
}

// errUnfit is why a model that exists is not used.
var errUnfit = errors.New("cannot be used")

func cloudError(name string) error {
	return fmt.Errorf("model %q %w: it is a cloud model, so the input would leave this machine. "+
		"Choose a local one, or set OLLAMA_ALLOW_CLOUD=true", name, errUnfit)
}

func (c *Client) describe(ctx context.Context, model Installed, allowCloud bool) (Model, error) {
	if model.IsCloud() && !allowCloud {
		return Model{}, cloudError(model.Name)
	}
	known, err := c.show(ctx, model)
	switch {
	case err != nil:
		return Model{}, err
	case known.cloud && !allowCloud:
		return Model{}, cloudError(model.Name)
	case !known.chats:
		return Model{}, fmt.Errorf("model %q %w: it does not generate text. Choose a chat model", model.Name, errUnfit)
	}
	window := cmp.Or(c.NumCtx, known.numCtx, defaultWindow)
	if known.trained > 0 {
		window = min(window, known.trained)
	}
	return Model{Name: model.Name, Digest: model.Digest, Window: window, Thinks: known.thinks}, nil
}

// facts is what /api/show tells of a model. A number that it does not give is 0.
type facts struct {
	cloud, chats, thinks bool
	trained, numCtx      int
}

func (c *Client) show(ctx context.Context, model Installed) (facts, error) {
	key := model.Name + "@" + model.Digest
	c.mu.Lock()
	known, ok := c.facts[key]
	c.mu.Unlock()
	if ok {
		return known, nil
	}
	request, err := json.Marshal(api.ShowRequest{Model: model.Name})
	if err != nil {
		return facts{}, err
	}
	shown, err := ask[api.ShowResponse](ctx, c, "/api/show", request)
	if err != nil {
		return facts{}, err
	}
	architecture, _ := shown.ModelInfo["general.architecture"].(string)
	trained, _ := shown.ModelInfo[architecture+".context_length"].(float64)
	known = facts{
		cloud:   shown.RemoteHost != "",
		chats:   len(shown.Capabilities) == 0 || slices.Contains(shown.Capabilities, "completion"),
		thinks:  slices.Contains(shown.Capabilities, "thinking"),
		trained: int(trained),
	}
	for line := range strings.Lines(shown.Parameters) {
		if fields := strings.Fields(line); len(fields) == 2 && fields[0] == "num_ctx" {
			// Ollama prints a large number in exponent form.
			number, _ := strconv.ParseFloat(fields[1], 64)
			known.numCtx = max(int(number), 0)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.facts[key] = known
	return known, nil
}
