package catalog

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fleetc/fleetc/model/words"
)

// builtinHomes has the group that serves each built-in kind today.
var builtinHomes = sync.OnceValue(func() map[string]string {
	homes := map[string]string{}
	for _, row := range slices.Backward(builtinKinds) {
		for kind := range strings.FieldsSeq(row.namespaced + " " + row.clusterScoped) {
			if row.group != "extensions" { // no longer served
				homes[kind] = row.group
			}
		}
	}
	return homes
})

// checkBuiltin refuses a kind that is meant as one of Kubernetes' own, and that no
// cluster serves. It would stall the sync of all that is delivered with it.
func (k *checker) checkBuiltin() {
	if Builtin(k.Group, k.Kind) {
		return
	}
	mayBeCustom := strings.Contains(k.Group, ".") // the group of a CRD needs a dot
	isDefined := k.catalog.Scope(k.Group, k.Kind) != UnknownScope
	if mayBeCustom && (isDefined || !missesBuiltin(k.Group, k.Kind)) {
		return
	}
	apiVersion := k.Root.Get("apiVersion")
	k.Errorf(apiVersion, "unknown-kind", "Kubernetes has no kind %s in %s", k.Kind, apiVersion.Text).
		Hint = builtinHint(k.Kind)
}

// missesBuiltin reports whether a kind that nothing defines is a built-in one with a slip
// in its name or its group. Any other in a built-in group may come with a later Kubernetes.
func missesBuiltin(group, kind string) bool {
	home, isBuiltinName := builtinHomes()[kind]
	for _, row := range builtinKinds {
		if row.group == group {
			return isBuiltinName || words.Slip(kind, strings.Fields(row.namespaced+" "+row.clusterScoped)) != ""
		}
	}
	// A vendor's group may well be near one of Kubernetes', as networking.x-k8s.io is.
	return isBuiltinName && strings.HasSuffix(group, ".k8s.io") && words.Slip(group, []string{home}) != ""
}

func builtinHint(kind string) string {
	homes := builtinHomes()
	guess := ""
	if _, known := homes[kind]; !known {
		kind = words.Nearest(kind, slices.Collect(maps.Keys(homes)))
		guess = "did you mean " + strconv.Quote(kind) + "? "
	}
	switch {
	case kind == "":
		return "check its apiVersion and kind"
	case homes[kind] == "":
		return guess + kind + " has the apiVersion v1"
	}
	return guess + kind + " belongs to the group " + homes[kind]
}
