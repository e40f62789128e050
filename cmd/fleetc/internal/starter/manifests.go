package starter

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Manifests is what a folder already holds for Kubernetes.
type Manifests struct {
	Example string // the path of one such file, or "" if there is none
	Flux    bool   // there is a Kustomization of Flux
}

// FindManifests looks through a folder, but not into hidden ones. It parses nothing,
// since the answer only chooses which advice to give.
func FindManifests(folder fs.FS) (found Manifests) {
	object := regexp.MustCompile(`(?m)(^|[{,])[\s-]*"?apiVersion"?\s*:`)
	flux := regexp.MustCompile(`apiVersion"?\s*:\s*["']?kustomize\.toolkit\.fluxcd\.io/`)
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, unreadable error) error {
		switch {
		case unreadable != nil || name == ".":
			return nil //nolint:nilerr // What cannot be read holds nothing to import.
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.Type().IsRegular():
			return nil
		}
		text := readStart(folder, name)
		isKustomization := strings.EqualFold(strings.TrimSuffix(entry.Name(), path.Ext(name)), "kustomization")
		hasObject := object.Match(text) && bytes.Contains(text, []byte("kind"))
		if found.Example == "" && (isKustomization || hasObject) {
			found.Example = name
		}
		if flux.Match(text) {
			found = Manifests{Example: name, Flux: true}
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// readStart returns the first megabyte of a YAML or JSON file, and nil for any other.
func readStart(folder fs.FS, name string) []byte {
	if !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) {
		return nil
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	utf8 := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, _ := io.ReadAll(io.LimitReader(utf8, 1<<20)) // a part is enough
	return text
}
