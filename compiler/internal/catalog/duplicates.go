package catalog

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// reportDuplicates takes groups of entries that have one identity. Those that come
// from the same builds and files have one cause, such as a second overlay or a
// release file, and so make one error.
func reportDuplicates(groups [][]entry, dir string, diags *model.Diagnostics) {
	byOrigins := map[string][][]entry{}
	var order []string
	for _, same := range groups {
		key := origins(same)
		if byOrigins[key] == nil {
			order = append(order, key)
		}
		byOrigins[key] = append(byOrigins[key], same)
	}
	for _, key := range order {
		d := reportDuplicate(byOrigins[key][0], dir, diags)
		var others []string
		for _, same := range byOrigins[key][1:] {
			others = append(others, same[0].String())
		}
		if len(others) > 0 {
			d.See(model.Pos{}, "the same goes for %s", words.Some(others))
		}
	}
}

// origins names the kustomizations, or else the files, that the entries come from.
func origins(same []entry) string {
	paths := make([]string, len(same))
	for i, e := range same {
		paths[i] = cmp.Or(e.build.Path(), e.Pos().Path())
	}
	slices.Sort(paths)
	return strings.Join(paths, "\n")
}

// reportDuplicate reports one group, at the second of its entries.
func reportDuplicate(same []entry, dir string, diags *model.Diagnostics) *model.Diagnostic {
	first := same[0]
	second := same[1]
	if looksLikePatch(first, second) {
		first = same[1]
		second = same[0]
	}
	d := diags.Errorf(second.Pos(), "duplicate-object", "%s is defined more than once", second.ID).About(second.ID)
	d.Hint = duplicateHint(first, second, dir)
	if second.built() {
		d.See(second.build, "this one is built by this kustomization")
	}
	others := slices.Concat([]entry{first}, same[2:])
	const shown = 3
	for _, other := range others[:min(len(others), shown)] {
		d.See(other.Pos(), "it is also defined here")
		if other.built() {
			d.See(other.build, "and built by this kustomization")
		}
	}
	return d
}

func (e entry) built() bool { return e.build.File != nil }

func duplicateHint(first, second entry, dir string) string {
	switch {
	case first.built() && second.built():
		overlay := filepath.Dir(second.build.Path())
		if within, err := filepath.Rel(dir, overlay); err == nil {
			overlay = within // as fleetc.yaml would name it
		}
		return "if these are overlays of one base, give each cluster its own with apps in fleetc.yaml:\n" +
			"  apps:\n" +
			"    - name: " + second.Name + "\n" +
			"      path: " + path.Join(filepath.ToSlash(filepath.Dir(overlay)), "${env}") + "   # env is a label of the clusters\n" +
			"`fleetc import overlays` proposes such entries; with placement policies, choose one overlay under sources"
	case looksLikePatch(second, first):
		return "this looks like a patch for the other; " + loosePatchHint
	case first.built() || second.built():
		plain := first
		if first.built() {
			plain = second
		}
		return "if " + plain.Pos().Path() + " was generated from the kustomization, as a release file is, list it under exclude in fleetc.yaml"
	case first.Root.Equal(second.Root):
		return "the two are equal; remove one"
	case first.role == kubeFleet || first.role == karmada:
		return "these are two different policies under one name, and a hub would keep only the one applied last; rename or remove one"
	case first.Version != second.Version:
		return "the API version is no part of an object's identity; remove one"
	}
	return "rename or remove one, or choose between their folders with sources in fleetc.yaml"
}

// looksLikePatch reports whether e, a workload in a plain file, is a fragment of whole.
func looksLikePatch(e, whole entry) bool {
	if e.built() || e.role != workload {
		return false
	}
	lacks := func(keys ...string) bool { return e.Root.Get(keys...) == nil && whole.Root.Get(keys...) != nil }
	named := func(e entry) bool { return strings.Contains(strings.ToLower(filepath.Base(e.Pos().Path())), "patch") }
	isFragment := lacks("spec", "selector") || lacks("spec", "template") || lacks("spec")
	return isFragment || (named(e) && !named(whole))
}
