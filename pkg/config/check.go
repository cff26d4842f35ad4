package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"mcpd/pkg/files"
)

// check finds the settings that are wrong only beside another, and adds the warnings.
func (s *Settings) check() (problems []error) {
	if !filepath.IsAbs(s.StateDir) {
		return []error{errors.New("MCPD_STATE_DIR: set it, since there is no home folder to keep the audit log in")}
	}
	problems = append(problems, s.checkHTTP()...)
	roots := slices.Concat(s.stdioRoots(), s.Files.HTTPRoots)
	for _, folder := range append(slices.Clone(roots), s.Files.Output, s.Git.CloneRoot) {
		if _, inside := files.Within(s.StateDir, folder.Local); inside {
			problems = append(problems, fmt.Errorf("MCPD_STATE_DIR=%s: it is never readable, so %s must be outside it", s.StateDir, folder.Local))
		}
	}
	if output := s.Files.Output.Local; output != "" {
		for _, root := range roots {
			if _, inside := files.Within(files.Resolve(root.Local), files.Resolve(output)); inside {
				s.Warnings = append(s.Warnings, fmt.Sprintf(
					"OUTPUT_DIR is inside the root %s, so globs will feed saved answers back to the model. Move it outside", root.Shown))
				break
			}
		}
	}
	return problems
}
