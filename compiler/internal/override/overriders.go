package override

import (
	"encoding/json"
	"fmt"
	"slices"

	kubeyaml "sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/model"
)

// containersPath returns where Karmada's overriders look for containers. They go
// by the kind's name alone, and do not know CronJobs.
func containersPath(root *model.Value) []string {
	switch root.Get("kind").AsString() {
	case "Pod":
		return []string{"spec", "containers"}
	case "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job":
		return []string{"spec", "template", "spec", "containers"}
	default:
		return nil
	}
}

func eachContainer(root *model.Value, edit func(*model.Value) (*model.Value, error)) (*model.Value, error) {
	path := containersPath(root)
	containers := root.Get(path...)
	if !containers.Is(model.List) {
		return root, nil
	}
	edited := *containers
	edited.Items = make([]*model.Value, len(containers.Items))
	for i, container := range containers.Items {
		changed, err := edit(container)
		if err != nil {
			return nil, err
		}
		edited.Items[i] = changed
	}
	if slices.Equal(edited.Items, containers.Items) {
		return root, nil
	}
	return root.With(&edited, path...), nil
}

// ContainerList returns the step for an entry of commandOverrider or
// argsOverrider: it adds items to, or removes them from, a container's list.
func ContainerList(pos model.Pos, list, containerName, op string, items []*model.Value) *Step {
	edit := func(container *model.Value) *model.Value {
		if container.Get("name").AsString() != containerName {
			return container
		}
		edited := &model.Value{Type: model.List, Pos: pos, Items: slices.Clone(container.Get(list).AsList())}
		if op == Add {
			edited.Items = append(edited.Items, items...)
		} else {
			listed := func(v *model.Value) bool { return slices.ContainsFunc(items, v.Equal) }
			edited.Items = slices.DeleteFunc(edited.Items, listed)
		}
		if edited.Equal(container.Get(list)) {
			return container
		}
		return container.With(edited, list)
	}
	return &Step{
		Pos:  pos,
		idle: fmt.Sprintf("no container named %q that it reaches has %s to change", containerName, list),
		apply: func(root *model.Value, _ *env) (*model.Value, error) {
			return eachContainer(root, func(container *model.Value) (*model.Value, error) { return edit(container), nil })
		},
	}
}

// Metadata returns the step for an entry of labelsOverrider or
// annotationsOverrider. which is "labels" or "annotations".
func Metadata(pos model.Pos, which, op string, entries []model.Field) *Step {
	apply := func(root *model.Value, _ *env) (*model.Value, error) {
		for _, entry := range entries {
			if op == Remove {
				root = root.Without("metadata", which, entry.Key)
			} else if op == Add || root.Get("metadata", which, entry.Key) != nil {
				root = root.With(entry.Value, "metadata", which, entry.Key)
			}
		}
		return root, nil
	}
	return &Step{Pos: pos, apply: apply, idle: fmt.Sprintf("%s touches only %s that exist", op, which)}
}

// Embedded returns the step for an entry of fieldOverrider: it patches the JSON
// or YAML document that the string at path holds.
func Embedded(pos model.Pos, path string, isYAML bool, patches []Patch) *Step {
	segments := pointer.Split(path)
	return &Step{Pos: pos, apply: func(root *model.Value, _ *env) (*model.Value, error) {
		field := pointer.Get(root, segments)
		if !field.Is(model.String) {
			return nil, fmt.Errorf("there is no string at %s", path)
		}
		text, err := patchText([]byte(field.Text), isYAML, patches)
		if err != nil {
			return nil, fmt.Errorf("in the document at %s: %w", path, err)
		}
		patched := &model.Value{Type: model.String, Pos: pos, Text: string(text)}
		return Patch{Op: Replace, Value: patched}.edit(root, segments, 0)
	}}
}

// patchText uses the hub's libraries, since the text that they write is the
// result. Their parse errors are not passed on: they quote the document.
func patchText(text []byte, isYAML bool, patches []Patch) (patched []byte, err error) {
	if isYAML {
		text, err = kubeyaml.YAMLToJSON(text)
		if err != nil {
			return nil, &failure{message: "it is not YAML"}
		}
	} else if !json.Valid(text) {
		return nil, &failure{message: "it is not JSON"}
	}
	patched, err = patchJSON(text, patches...)
	if err != nil || !isYAML {
		return patched, err
	}
	return kubeyaml.JSONToYAML(patched)
}
