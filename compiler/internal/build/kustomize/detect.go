package kustomize

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

func hasName(name string) bool {
	return name == "Kustomization" ||
		strings.EqualFold(name, "kustomization.yaml") || strings.EqualFold(name, "kustomization.yml")
}

// Is reports whether the file p is a kustomization. One that cannot be read is
// taken for one, so that the files beside it are not taken for plain ones.
func Is(r *repo.Repo, p string) bool {
	if !hasName(path.Base(p)) {
		return false
	}
	file, mode, err := r.Resolve(p)
	if err != nil || !mode.IsRegular() {
		return !mode.IsDir()
	}
	return fluxVersion(r.Parse(file)) == nil
}

// In reports whether the folder dir, with these entries, has a kustomization.
func In(r *repo.Repo, dir string, entries []fs.DirEntry) bool {
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
		return hasName(e.Name()) && Is(r, path.Join(dir, e.Name()))
	})
}

// fluxVersion returns the apiVersion of a Flux Kustomization in the file, or nil.
func fluxVersion(parsed *repo.Parsed) *model.Value {
	for _, doc := range parsed.Documents {
		version := doc.Root.Get("apiVersion")
		if strings.HasPrefix(version.AsString(), "kustomize.toolkit.fluxcd.io/") {
			return version
		}
	}
	return nil
}

// NoteFlux says why a file with a kustomization's name is read as a plain one.
func NoteFlux(file string, parsed *repo.Parsed, diags *model.Diagnostics) {
	if !hasName(path.Base(file)) {
		return
	}
	// With resources it is kustomize's under the wrong apiVersion, which the catalog refuses.
	mislabelled := slices.ContainsFunc(parsed.Documents, func(doc yaml.Document) bool {
		return doc.Root.Get("resources") != nil
	})
	if version := fluxVersion(parsed); version != nil && !mislabelled {
		diags.Notef(version.Pos, "flux-kustomization",
			"this is Flux's Kustomization, not kustomize's, so its folder is read as plain files").
			Hintf("give the file another name: kustomize and Flux fail on a folder that has it under this one")
	}
}
