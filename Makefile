SHELL := bash
.SHELLFLAGS := -o pipefail -c

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -s -w -X mcpd/pkg/cli.version=$(VERSION)

.PHONY: build demo test lint unit e2e generate bench dist vendor-hash test-boot clean

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

demo: build
	@scripts/demo

test: lint unit e2e

lint:
	go build ./...
	go vet ./...
	GOOS=windows go vet ./cmd/...
	GOOS=darwin go vet ./cmd/...
	go mod tidy -diff
	lint=$$(scripts/need golangci-lint) && "$$lint" run
	statix=$$(scripts/need statix) && "$$statix" check
	deadnix=$$(scripts/need deadnix) && "$$deadnix" --fail --no-lambda-arg flake.nix nix
	actionlint=$$(scripts/need actionlint) && "$$actionlint" .github/workflows/*.yml

# The race detector needs a C compiler, though the product does not.
unit:
	@scripts/need cc >/dev/null
	go test -race $$(go list ./... | grep -v /e2e/)

# These run the built binaries, which go test's cache knows nothing of.
e2e:
	@scripts/need cc >/dev/null
	go test -race -count=1 -p 1 -timeout 30m ./e2e/...

# Rewrites the reference pages and the schema snapshots from the code.
generate:
	go test ./docs ./pkg/server -run 'Page|Snapshots' -update

# ONLY=files runs the sections whose name matches.
bench: build
	go test ./e2e/bench -run '^$$' -bench '(?i:$(or $(ONLY),.))' -benchtime 1x -timeout 30m | grep -v ' ns/op$$'

dist:
	rm -rf dist
	go run ./internal/dist dist $(VERSION)

vendor-hash:
	scripts/vendor-hash

# Boots the NixOS module's unit under a real systemd. It needs root.
test-boot:
	go test -tags boot -count=1 -run Boot ./e2e/install

clean:
	rm -rf bin dist
