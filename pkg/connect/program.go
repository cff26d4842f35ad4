package connect

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"mcpd/pkg/files"
)

// bridgePackage is pinned, since npx would otherwise run whatever is published next with the token in hand.
const bridgePackage = "mcp-remote@0.18.3"

// authorizationVariable carries the token to the bridge.
const authorizationVariable = "MCPD_AUTHORIZATION"

// server returns an absolute path to mcpd, since clients have a short PATH and any
// working directory. It is the one beside this program, by the path that will last longest.
func (p Places) server() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	beside, besideErr := exec.LookPath(filepath.Join(filepath.Dir(files.Resolve(self)), serverName))
	// A profile's link follows upgrades, where its target goes away.
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		found, err := exec.LookPath(filepath.Join(folder, serverName))
		if err == nil && filepath.IsAbs(found) && !p.inNixStore(found) && (besideErr != nil || files.Resolve(found) == beside) {
			return found, nil
		}
	}
	switch {
	case besideErr != nil:
		return "", errors.New("mcpd is neither beside mcpctl nor on PATH. Install both into one folder: go install ./cmd/... does")
	case p.inNixStore(beside):
		return p.keepFromCollection(beside)
	}
	return beside, nil
}

func (p Places) inNixStore(path string) bool {
	_, inside := files.Within(p.NixStore, path)
	return inside
}

// keepFromCollection makes a garbage collector's root for a program that nix run fetched, and returns its path through that root.
func (p Places) keepFromCollection(program string) (string, error) {
	root := filepath.Join(p.State, "nix-package")
	if err := os.MkdirAll(p.State, 0o700); err != nil {
		return "", err
	}
	command := exec.Command("nix-store", "--add-root", root, "--indirect", "--realise", filepath.Dir(filepath.Dir(program)))
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("nix-store could not keep mcpd from garbage collection (%w: %s). Install it first: nix profile install", err, output)
	}
	return filepath.Join(root, "bin", serverName), nil
}

// bridge returns the entry for a client that can only start programs.
func (p Places) bridge(url, token string) (Server, error) {
	npx, err := exec.LookPath("npx")
	if err != nil || p.inNixStore(npx) {
		return Server{}, errors.New("this client reaches HTTP through mcp-remote, which needs npx. Install Node.js, or leave out --http")
	}
	server := Server{Command: npx, Args: []string{"-y", bridgePackage, url}, Env: map[string]string{}}
	if runtime.GOOS == "windows" {
		// It is on every program's PATH there, and the client breaks a command at the space in Program Files.
		server.Command = "npx"
	} else if node, err := exec.LookPath("node"); err == nil {
		server.Env["PATH"] = filepath.Dir(node) + ":/usr/bin:/bin"
	}
	if strings.HasPrefix(url, "http://") {
		server.Args = append(server.Args, "--allow-http")
	}
	if token != "" {
		// mcp-remote expands this itself, which keeps the token out of the list of processes.
		server.Args, server.Env[authorizationVariable] = append(server.Args, "--header", "Authorization:${"+authorizationVariable+"}"), "Bearer "+token
	}
	return server, nil
}
