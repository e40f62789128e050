package convert

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
	"github.com/fleetc/fleetc/model/words"
)

// variables are those of a Kustomization's postBuild.
type variables struct {
	substitutes bool
	values      map[string]string
	used        map[string]bool // by its objects
	bare        map[string]bool // used somewhere without a default
}

// variableSource returns the ConfigMap or Secret that an entry of substituteFrom names.
func variableSource(k *kustomization, ref *model.Value) model.ID {
	return model.ID{Kind: ref.Get("kind").AsString(), Namespace: k.Namespace, Name: ref.Get("name").AsString()}
}

func (c *fluxCluster) hasVariableSources(k *kustomization) bool {
	return !slices.ContainsFunc(k.spec.Get("postBuild", "substituteFrom").AsList(), func(ref *model.Value) bool {
		return c.objects[variableSource(k, ref)] == nil
	})
}

// A closedSource is a source of variables whose values an import cannot carry.
type closedSource struct {
	id       model.ID
	pos      model.Pos
	object   *model.Value    // nil if the repository lacks it
	shadowed map[string]bool // the variables that a stronger source sets
}

// mayGive reports whether a variable's value could come from it.
func (s closedSource) mayGive(name string) bool {
	return !s.shadowed[name] && (s.object == nil || s.object.Get("data", name) != nil || s.object.Get("stringData", name) != nil)
}

// readVariables fills in k's values. A later source wins, and substitute over all.
func (c *fluxCluster) readVariables(k *kustomization) (closed []closedSource) {
	k.values = map[string]string{}
	set := func(values *model.Value) {
		for _, f := range values.AsMap() {
			k.values[f.Key] = strings.ReplaceAll(f.Value.Text, "\n", "")
			for _, s := range closed {
				s.shadowed[f.Key] = true
			}
		}
	}
	written := k.written.Get("spec", "postBuild", "substituteFrom").AsList()
	for i, ref := range k.spec.Get("postBuild", "substituteFrom").AsList() {
		id := variableSource(k, ref)
		pos := k.at("postBuild")
		if i < len(written) {
			pos = written[i].Pos
		}
		switch object := c.objects[id]; {
		case id.Kind == "ConfigMap" && object != nil && !secret.Encrypted(object):
			set(object.Get("data"))
		case id.Kind == "ConfigMap" && object == nil && ref.Get("optional").AsBool():
			c.diags.Warnf(pos, "not-imported", "the repository has no %s, so it is taken not to exist", id).
				Hintf("if a cluster has it, copy its values into the vars of that cluster in %s", inventoryFile)
		default:
			closed = append(closed, closedSource{id, pos, object, map[string]bool{}})
		}
	}
	set(k.spec.Get("postBuild", "substitute"))
	return closed
}

// substitute sets what k applies, and reports whether all its variables are known.
func (c *fluxCluster) substitute(k *kustomization, build *fluxBuild) bool {
	closed := c.readVariables(k)
	// Flux leaves the objects alone if there is no variable at all.
	k.substitutes = len(k.values) > 0 || len(closed) > 0 || k.spec.Get("postBuild", "substituteStrategy").AsString() == "Always"
	k.used = map[string]bool{}
	k.bare = map[string]bool{}
	k.applies = nil
	for _, root := range build.objects {
		filled, err := k.fill(root)
		if err != nil {
			c.leave(k, k.at("postBuild"), "its variables cannot be filled in").See(root.Pos, "in this object")
			return false
		}
		k.applies = append(k.applies, model.NewObject(withCommonMetadata(filled, k.spec)))
	}

	known := true
	for _, s := range closed {
		needed := slices.DeleteFunc(slices.Sorted(maps.Keys(k.used)), func(name string) bool { return !s.mayGive(name) })
		if len(needed) == 0 {
			c.diags.Warnf(s.pos, "not-imported", "%s is not carried over as a source of variables; no object needs it today", s.id)
			continue
		}
		why := "whose values would be written to the output in plain text"
		if s.object == nil {
			why = "which is not in the repository"
		}
		c.leave(k, s.pos, "it takes "+words.Some(needed)+" from the "+s.id.String()+", "+why)
		known = false
	}
	if unset := k.unset(); known && len(unset) > 0 {
		c.diags.Warnf(k.at("postBuild"), "unset-variable",
			"%s does not set %s, so Flux fills in nothing, and so will the app", k.ID, words.Some(unset))
	}
	return known
}

// unset returns the variables that have neither a value nor a default.
func (v variables) unset() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(v.bare)), func(name string) bool {
		_, set := v.values[name]
		return set
	})
}

// fill substitutes as Flux does, in the text of an object. The proof holds fleetc's
// own way, which works on values, to this.
func (v variables) fill(root *model.Value) (*model.Value, error) {
	const optOut = fluxKustomize + "/substitute"
	metadata := root.Get("metadata")
	exempt := metadata.Get("labels", optOut).AsString() == "disabled" ||
		metadata.Get("annotations", optOut).AsString() == "disabled"
	if !v.substitutes || exempt || !bytes.ContainsRune(root.AppendJSON(nil), '$') {
		return root, nil
	}
	text, err := asKustomizeWrites(root)
	if err != nil {
		return nil, err
	}
	filled, err := envsubst.Eval(text, func(name string) (string, bool) {
		v.used[name] = true
		if !hasDefault(text, name) {
			v.bare[name] = true
		}
		return v.values[name], true
	})
	if err != nil {
		return nil, err
	}
	return yaml.ParseValue([]byte(filled))
}

// hasDefault reports whether each use of a variable in the text gives one.
func hasDefault(text, name string) bool {
	for _, after := range strings.Split(text, "${"+name)[1:] {
		if after != "" && strings.ContainsRune("}^,#%/", rune(after[0])) {
			return false
		}
	}
	return true
}

// asKustomizeWrites returns the text that Flux substitutes in. Its quotes decide
// whether a value stays a string.
func asKustomizeWrites(root *model.Value) (string, error) {
	text, err := sigsyaml.JSONToYAML(root.AppendJSON(nil))
	return string(text), err
}
