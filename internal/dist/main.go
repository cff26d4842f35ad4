// Command dist builds the release archives: dist FOLDER VERSION [OS/ARCH...]. The
// same source and Go version give the same bytes, on any machine and at any time.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

var (
	allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}
	// stamp is the earliest time that a zip file can hold in every zone.
	stamp = time.Date(1980, 1, 2, 0, 0, 0, 0, time.UTC)
)

type member struct {
	name    string
	mode    fs.FileMode
	content []byte
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: dist FOLDER VERSION [OS/ARCH...]")
	}
	targets := os.Args[3:]
	if len(targets) == 0 {
		targets = allTargets
	}
	if err := release(os.Args[1], os.Args[2], targets); err != nil {
		log.Fatal(err)
	}
}

func release(folder, version string, targets []string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, target := range targets {
		system, architecture, _ := strings.Cut(target, "/")
		name := fmt.Sprintf("mcpd-%s-%s-%s", version, system, architecture)
		members, err := build(name, version, system, architecture)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		pack, extension := packTar, ".tar.gz"
		if system == "windows" {
			pack, extension = packZip, ".zip"
		}
		var archive bytes.Buffer
		if err := errors.Join(pack(&archive, members), os.WriteFile(filepath.Join(folder, name+extension), archive.Bytes(), 0o644)); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name+extension)
		log.Print(name + extension)
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums, 0o644)
}

func build(name, version, system, architecture string) (members []member, err error) {
	work, err := os.MkdirTemp("", "dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	command := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags", "-s -w -X mcpd/pkg/cli.version="+version, "-o", work, "./cmd/...")
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOFLAGS=", "GOAMD64=v1", "GOARM64=v8.0", "GOOS="+system, "GOARCH="+architecture)
	command.Stderr = os.Stderr
	if err := command.Run(); err != nil {
		return nil, err
	}
	programs, _ := filepath.Glob(filepath.Join(work, "*")) // The patterns are well formed.
	pages, _ := filepath.Glob("docs/*.md")
	add := func(path, as string, mode fs.FileMode) {
		content, failure := os.ReadFile(path)
		members, err = append(members, member{name + "/" + filepath.ToSlash(as), mode, content}), errors.Join(err, failure)
	}
	for _, program := range programs {
		add(program, filepath.Base(program), 0o755)
	}
	for _, page := range append(pages, "LICENSE", "README.md") {
		add(page, page, 0o644)
	}
	return members, err
}

func packTar(out *bytes.Buffer, members []member) error {
	compressed := gzip.NewWriter(out)
	archive := tar.NewWriter(compressed)
	for _, m := range members {
		if err := archive.WriteHeader(&tar.Header{Name: m.name, Mode: int64(m.mode), Size: int64(len(m.content)), ModTime: stamp}); err != nil {
			return err
		}
		if _, err := archive.Write(m.content); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressed.Close())
}

func packZip(out *bytes.Buffer, members []member) error {
	archive := zip.NewWriter(out)
	for _, m := range members {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: stamp})
		if err != nil {
			return err
		}
		if _, err := file.Write(m.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
