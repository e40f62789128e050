# `make ci` is what .ci/run and .github/workflows/ci.yml run.

VERSION   ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST      ?= dist

TOOLS      := .tools/installed
FLUX       := .tools/bin/source-controller
WITH_TOOLS := PATH="$(CURDIR)/.tools/bin:$$PATH"
WORKFLOWS  := $(wildcard .github/workflows/*.yml cmd/fleetc/internal/starter/files/.github/workflows/*.yml)

.PHONY: build ci lint test race e2e golden bench dist tools
.NOTPARALLEL:

build:
	go build -o fleetc ./cmd/fleetc

ci: lint test race e2e

lint: $(TOOLS)
	@files=$$(gofmt -l cmd compiler golden model renderers) && test -z "$$files" || { echo "run gofmt -w on: $$files" >&2; exit 1; }
	go vet ./...
	go vet -tags e2e ./golden/e2e
	$(WITH_TOOLS) golangci-lint run --build-tags e2e ./...
	$(WITH_TOOLS) actionlint $(WORKFLOWS)

# Plain `go test ./...` needs only Go and git.
test: $(TOOLS)
	$(WITH_TOOLS) go test ./...

# The race detector needs a C compiler. fleetc itself does not. By default it would
# sleep for a second at the end of each of the many runs of fleetc.
race: $(TOOLS)
	$(WITH_TOOLS) CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -race -timeout 30m ./...

# Flux's controllers, flux, kustomize, kubectl, API servers and a registry, on loopback.
e2e: $(TOOLS) $(FLUX)
	$(WITH_TOOLS) go test -tags e2e -count 1 -timeout 30m ./golden/e2e

# Rewrites the expected files. Read the diff before you commit it.
golden:
	go test ./golden/rendered ./golden/recorded ./cmd/fleetc -update

bench: $(TOOLS)
	$(WITH_TOOLS) go test ./golden/bench ./compiler/internal/schedule ./renderers/oci -p 1 -run '^$$' -bench . -benchtime 3x -timeout 30m

dist:
	bash .ci/dist "$(DIST)" "$(VERSION)" $(PLATFORMS)

tools: $(TOOLS) $(FLUX)

$(TOOLS): .ci/tools.txt
	@command -v micromamba >/dev/null || { echo "install micromamba and put it on PATH: it gets the programs of $< from conda-forge" >&2; exit 1; }
	rm -rf .tools
	micromamba create --yes --quiet --prefix "$(CURDIR)/.tools" --override-channels --channel conda-forge --file $<
	touch $@

# Flux's two controllers need a newer Go than fleetc does, which the go command fetches.
# They have 2,500 packages, so they are built without optimisation.
FLUX_GO := GOTOOLCHAIN=go1.27.3 go -C golden/e2e/controllers

$(FLUX): $(TOOLS) golden/e2e/controllers/go.mod
	$(FLUX_GO) build -gcflags 'all=-N -l -dwarf=false' -ldflags -s -o "$(CURDIR)/.tools/bin/" tool
	mkdir -p .tools/flux-crds
	$(FLUX_GO) list -f '{{.Dir}}' tool | while read -r dir; do cp -f "$$dir"/config/crd/bases/*.yaml .tools/flux-crds/; done
	touch $@
