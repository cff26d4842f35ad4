package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"mcpd/pkg/ollama"
)

// Models is the list of installed models, newest first.
type Models []ListedModel

// ListedModel is one of them.
type ListedModel struct {
	Name         string `json:"name"`
	Bytes        int64  `json:"bytes"`
	Parameters   string `json:"parameters"`
	Quantization string `json:"quantization"`
	// Marks are "fast" and "deep" for the models of those aliases, and "cloud".
	Marks []string `json:"marks"`
}

func (m Models) String() string {
	if len(m) == 0 {
		return "No models are installed. " + ollama.PullAdvice
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, model := range m {
		fmt.Fprintf(table, "%s\t%s\t%s %s\t%s\n", model.Name, byteSize(model.Bytes), model.Parameters, model.Quantization, strings.Join(model.Marks, ", "))
	}
	table.Flush()
	return out.String()
}

func listModelsTool() *Tool {
	return define(Tool{Name: "ollama_list_models", Description: "List the installed models."}, listModels)
}

func listModels(ctx context.Context, c *call, _ struct{}) (Result, error) {
	installed, err := c.ollama.Installed(ctx)
	if err != nil {
		return Result{}, err
	}
	inUse, models := c.modelsInUse(ctx), Models{}
	for _, model := range installed {
		listed := ListedModel{model.Name, model.Size, model.Details.ParameterSize, model.Details.QuantizationLevel, []string{}}
		for _, use := range inUse {
			if use.Name == model.Name {
				listed.Marks = append(listed.Marks, use.Alias)
			}
		}
		if model.IsCloud() {
			listed.Marks = append(listed.Marks, "cloud")
		}
		models = append(models, listed)
	}
	result := Result{Body: models}
	if !c.ollama.AllowCloud && slices.ContainsFunc(installed, ollama.Installed.IsCloud) {
		result.Notes = []string{"cloud models are refused unless OLLAMA_ALLOW_CLOUD=true"}
	}
	return result, nil
}

func byteSize(bytes int64) string {
	size := float64(bytes)
	if size < 1000 {
		return fmt.Sprintf("%d B", bytes)
	}
	unit := 0
	for size /= 1000; size >= 1000 && unit < 3; size /= 1000 {
		unit++
	}
	return fmt.Sprintf("%.1f %cB", size, "kMGT"[unit])
}
