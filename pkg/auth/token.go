package auth

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mcpd/pkg/config"
)

// NewGate returns the gate that the settings ask for. If they ask for none, it takes the generated token.
func NewGate(settings *config.Settings) (gate Gate, err error) {
	if gate = gateOf(settings.HTTP); UsesGeneratedToken(settings.HTTP) {
		gate.Token, err = GenerateToken(settings.StateDir)
	}
	return gate, err
}

func gateOf(h config.HTTP) Gate {
	gate := Gate{Token: h.Token, Anonymous: h.AllowAnonymous}
	if h.AccessTeamDomain != "" {
		gate.Access = NewAccess(h.AccessTeamDomain, h.AccessAudience, h.AccessEmails)
	}
	return gate
}

// Admitted says who would be let in, and generates no token.
func Admitted(h config.HTTP) string {
	if UsesGeneratedToken(h) {
		return "whoever has the generated bearer token"
	}
	return gateOf(h).String()
}

// UsesGeneratedToken reports whether the settings name no authentication of their own.
func UsesGeneratedToken(h config.HTTP) bool {
	return h.Token == "" && h.AccessTeamDomain == "" && !h.AllowAnonymous
}

// TokenPath is the file of the generated token.
func TokenPath(stateDir string) string { return filepath.Join(stateDir, "token") }

// ReadToken returns the generated token. The error is fs.ErrNotExist if there is none yet.
func ReadToken(stateDir string) (string, error) {
	content, err := os.ReadFile(TokenPath(stateDir))
	if err != nil {
		return "", err
	}
	token := strings.TrimSpace(string(content))
	if err := config.CheckToken(token); err != nil {
		return "", fmt.Errorf("%s: %w. Delete the file to get a new token", TokenPath(stateDir), err)
	}
	return token, nil
}

// GenerateToken returns the generated token, and makes it if there is none yet.
func GenerateToken(stateDir string) (string, error) {
	token, err := ReadToken(stateDir)
	if !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	if err := createOnce(TokenPath(stateDir), rand.Text()+rand.Text()+"\n"); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("the token cannot be stored (%w). Check MCPD_STATE_DIR, or set MCP_AUTH_TOKEN", err)
	}
	return ReadToken(stateDir)
}

// createOnce makes a private file that appears whole or not at all. Of two processes, the first wins.
func createOnce(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	temp := path + "." + rand.Text()
	defer os.Remove(temp)
	if err := os.WriteFile(temp, []byte(content), 0o600); err != nil {
		return err
	}
	return os.Link(temp, path)
}
