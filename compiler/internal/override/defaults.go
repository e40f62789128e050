package override

import (
	"encoding/base64"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/kube/apiserver"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// view returns the object as patches see it.
func (it *Item) view() *model.Value {
	root := apiserver.Default(it.Stored, it.CRD)
	if it.Claimed {
		for _, key := range []string{"labels", "annotations"} {
			if root.Get("metadata", key).Absent() {
				root = root.With(&model.Value{Type: model.Map, Implied: true}, "metadata", key)
			}
		}
	}
	if !it.folds() {
		return root
	}
	for _, f := range root.Get("stringData").AsMap() {
		encoded := base64.StdEncoding.EncodeToString([]byte(f.Value.Text))
		root = root.With(&model.Value{Type: model.String, Implied: true, Text: encoded}, "data", f.Key)
	}
	return root.Without("stringData")
}

// folds reports whether the object is a Secret whose stringData becomes data.
func (it *Item) folds() bool {
	return it.Object.Is("", "Secret") && len(it.Stored.Get("stringData").AsMap()) > 0 && !secret.Encrypted(it.Stored)
}

// unfold gives back the entries of stringData that no patch touched.
func (it *Item) unfold(root *model.Value) *model.Value {
	if !it.folds() {
		return root
	}
	for _, f := range it.Stored.Get("stringData").Fields {
		if folded := root.Get("data", f.Key); folded == nil || !folded.Implied || root.Get("stringData", f.Key) != nil {
			continue
		}
		root = root.With(f.Value, "stringData", f.Key)
		if shadowed := it.Stored.Get("data", f.Key); shadowed != nil {
			root = root.With(shadowed, "data", f.Key)
		}
	}
	return root
}

// A hub computes defaults before it patches, and delivers them. Here they are
// left to the cluster, which computes them from the patched object. These are
// the fields where that gives another value: by kind and field, the sibling
// whose default depends on it.
var dependentDefaults = map[[2]string]string{
	{"Service", "port"}:    "targetPort",
	{"Job", "parallelism"}: "completions",
}

func warnOfShiftedDefault(root *model.Value, p Patch, segments []string, env *env) {
	last := len(segments) - 1
	if segments[last] == "image" {
		warnOfShiftedPullPolicy(pointer.Get(root, segments[:last]), p.Value.AsString(), p.Pos, env)
	}
	sibling, depends := dependentDefaults[[2]string{env.object.Kind, segments[last]}]
	if !depends {
		return
	}
	parent := pointer.Get(root, segments[:last])
	if value := parent.Get(sibling); value != nil && value.Implied {
		env.check(func(final *model.Value) {
			if pointer.Get(final, segments[:last]).Get(sibling) == value && !value.Equal(p.Value) {
				env.diags.Warnf(p.Pos, "default-shifts",
					"changing %s also changes the default of %s in %s, which a hub would keep at %s",
					segments[last], sibling, env.object.ID, value).About(env.object.ID).Hintf("write %s in the object", sibling)
			}
		})
	}
}

// warnOfShiftedPullPolicy is for a container that is about to get another image.
func warnOfShiftedPullPolicy(container *model.Value, image string, pos model.Pos, env *env) {
	policy := container.Get("imagePullPolicy")
	if policy == nil || !policy.Implied || policy.Text == apiserver.PullPolicy(image).Text {
		return
	}
	env.check(func(final *model.Value) {
		pod := final.Get(kinds.PodSpecPath(env.object.Group, env.object.Kind)...)
		stillShifted := func(c *model.Value) bool {
			return c.Get("name") == container.Get("name") && c.Get("imagePullPolicy") == policy &&
				policy.Text != apiserver.PullPolicy(c.Get("image").AsString()).Text
		}
		containers := slices.Concat(pod.Get("initContainers").AsList(), pod.Get("containers").AsList())
		if slices.ContainsFunc(containers, stillShifted) {
			env.diags.Warnf(pos, "default-shifts",
				"changing an image also changes the default of imagePullPolicy in %s, which a hub would keep at %s",
				env.object.ID, policy.Text).About(env.object.ID).Hintf("write imagePullPolicy in the object")
		}
	})
}
