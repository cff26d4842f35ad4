package config

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"mcpd/internal/lazy"
	"mcpd/pkg/files"
)

// environment maps names to values. An empty value is the same as none.
type environment map[string]string

// A quoted value is taken as it stands. Dotenv libraries expand $ and \ in it,
// which would change passwords and Windows paths in silence.
var assignment = lazy.Regexp(`^(?:export\s+)?(\w+)\s*=\s*(?:"(.*?)"|'(.*?)'|([^"'\s].*?)??)(?:\s+#.*)?$`)

// readEnvFile reads NAME=value lines. Errors give a line's number and not its text, which may be a secret.
func readEnvFile(path string) (environment, error) {
	content, err := readText(path)
	if err != nil {
		return nil, err
	}
	env := environment{}
	var problems []error
	for i, line := range strings.Split(content, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		found := assignment().FindStringSubmatch(line)
		if found == nil {
			problems = append(problems, fmt.Errorf("%s:%d: want NAME=value, with any quote closed on the same line", path, i+1))
			continue
		}
		if strings.HasPrefix(found[4], "# ") {
			found[4] = ""
		}
		env[strings.ToUpper(found[1])] = strings.TrimSpace(found[2] + found[3] + found[4])
	}
	return env, errors.Join(problems...)
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	content, lossy, err := files.Decode(data)
	if err != nil || lossy {
		return "", fmt.Errorf("%s is not UTF-8 text. Save it as UTF-8", path)
	}
	return content, nil
}
