package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"mcpd/pkg/files"
)

// localPath wants an absolute path, since clients start a server in any folder, / among them.
func (s *Settings) localPath(into *string) parser {
	return func(value string) error {
		switch value = s.expandHome(value); {
		case filepath.IsAbs(value):
			*into = filepath.Clean(value)
			return nil
		case files.IsWindowsPath(value):
			return errors.New(`a Windows path needs its local twin here, as in C:\dev=/mnt/c/dev`)
		}
		return errors.New("want an absolute path, or one that starts with ~/ (variables are not expanded)")
	}
}

func (s *Settings) expandHome(path string) string {
	if s.home != "" && (path == "~" || strings.HasPrefix(path, "~/") || strings.HasPrefix(path, `~\`)) {
		return s.home + path[1:]
	}
	return path
}

func (s *Settings) existingFolder(into *string) parser {
	return func(value string) error {
		if err := s.localPath(into)(value); err != nil {
			return err
		}
		return mustBeFolder(*into)
	}
}

func mustBeFolder(local string) error {
	if info, err := os.Stat(local); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %q that this user can open", local)
	}
	return nil
}

// folder takes a path, or a pair of the client's path and ours. It need not exist yet.
func (s *Settings) folder(into *files.Folder) parser {
	return func(value string) error {
		shown, local, _ := strings.Cut(value, "=")
		shown, local = strings.TrimSpace(shown), strings.TrimSpace(local)
		if files.IsAbs(shown) && s.localPath(&into.Local)(local) == nil {
			into.Shown = shown
			return nil
		}
		err := s.localPath(&into.Local)(value)
		into.Shown = into.Local
		return err
	}
}

func (s *Settings) roots(into *[]files.Folder) parser {
	return func(value string) error {
		for _, item := range splitList(value, ";") {
			var root files.Folder
			if err := s.folder(&root)(item); err != nil {
				return err
			}
			if err := mustBeFolder(root.Local); err != nil {
				return fmt.Errorf("%w (several are joined by semicolons)", err)
			}
			*into = append(*into, root)
		}
		return nil
	}
}

// project takes Claude Code's folder unless that would grant the whole home. The
// user did not set it, so a value that cannot be used is no error.
func (s *Settings) project(into *files.Folder) parser {
	return func(value string) error {
		var local string
		if s.existingFolder(&local)(value) == nil && s.IsProjectFolder(local) {
			*into = files.Folder{Shown: local, Local: local}
		}
		return nil
	}
}

// IsProjectFolder reports whether a folder is narrow enough to grant unasked: it is not the home folder, nor above it.
func (s *Settings) IsProjectFolder(local string) bool {
	_, holdsHome := files.Within(files.Resolve(local), files.Resolve(s.home))
	return filepath.Dir(local) != local && !holdsHome
}

func (s *Settings) configHome(env environment) string {
	switch runtime.GOOS {
	case "windows":
		return env["APPDATA"]
	case "darwin":
		return cmp.Or(env["XDG_CONFIG_HOME"], filepath.Join(s.home, "Library", "Application Support"))
	}
	return cmp.Or(env["XDG_CONFIG_HOME"], filepath.Join(s.home, ".config"))
}

func (s *Settings) stateHome(env environment) string {
	switch runtime.GOOS {
	case "windows":
		return env["LOCALAPPDATA"]
	case "darwin":
		return cmp.Or(env["XDG_STATE_HOME"], filepath.Join(s.home, "Library", "Application Support"))
	}
	return cmp.Or(env["XDG_STATE_HOME"], filepath.Join(s.home, ".local", "state"))
}
