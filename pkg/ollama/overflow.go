package ollama

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// OverflowError is Ollama's refusal of a prompt that is longer than the window.
type OverflowError struct {
	// Tokens is the prompt's true length, or 0 if Ollama did not give it.
	Tokens int
}

func (e *OverflowError) Error() string {
	return "the prompt does not fit the model's context window. Pass bulk text as files, which are split to fit, or raise OLLAMA_NUM_CTX"
}

// parseOverflow knows each wording that Ollama's runners use. It returns nil for any other message.
func parseOverflow(message string) *OverflowError {
	if !strings.Contains(message, "context") ||
		(!strings.Contains(message, "exceeds the") && !strings.Contains(message, "is longer than the")) {
		return nil
	}
	overflow := &OverflowError{}
	if found := regexp.MustCompile(`\((\d+) tokens\) exceeds`).FindStringSubmatch(message); found != nil {
		overflow.Tokens, _ = strconv.Atoi(found[1]) // Too large a number counts as none.
	}
	return overflow
}

// strictSince is the first version that refuses an overlong prompt when asked to.
var strictSince = []int{0, 12, 6}

// CheckVersion returns an error if that version of Ollama would truncate in silence.
func CheckVersion(version string) error {
	numbers := make([]int, 3)
	_, err := fmt.Sscanf(version, "%d.%d.%d", &numbers[0], &numbers[1], &numbers[2])
	// A build from source calls itself 0.0.0.
	if known := err == nil && slices.Max(numbers) > 0; known && slices.Compare(numbers, strictSince) < 0 {
		return fmt.Errorf("this Ollama (%s) cuts long input without saying so. Upgrade it to 0.12.6 or later", version)
	}
	return nil
}

// checkStrict spares short prompts the question: no token is shorter than a byte.
func (c *Client) checkStrict(ctx context.Context, request Request) error {
	if len(request.System)+len(request.Prompt)+request.MaxTokens < request.Model.Window || c.strict.Load() {
		return nil
	}
	version, _ := c.Version(ctx) // If the server is down, the chat says so.
	err := CheckVersion(version)
	c.strict.Store(err == nil)
	return err
}
