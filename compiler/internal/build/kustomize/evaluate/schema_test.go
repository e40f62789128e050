package evaluate

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/resid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	kschema "sigs.k8s.io/kustomize/kyaml/yaml/schema"
)

var update = flag.Bool("update", false, "rewrite mergekeys.yaml from kustomize's schema")

func TestMergeKeys(t *testing.T) {
	scopes := map[kyaml.TypeMeta]bool{}
	for version, kinds := range mergeKeysByVersion() {
		for _, kind := range kinds {
			scopes[kyaml.TypeMeta{APIVersion: version, Kind: kind}] = isClusterScoped(version, kind)
		}
	}
	want := "# Written by `go test -run TestMergeKeys -update`, from kustomize's schema.\n" + kindsTable() + typesTable(t)
	if *update {
		if err := os.WriteFile("mergekeys.yaml", []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	if diff := cmp.Diff(want, string(mergeKeysText)); diff != "" {
		t.Errorf("mergekeys.yaml is not the library's (-library +file):\n%s", diff)
	}
	// The evaluator asks the library for scopes without loading its schema.
	for kind, before := range scopes {
		if isClusterScoped(kind.APIVersion, kind.Kind) != before {
			t.Errorf("loading the schema changes the scope of %v", kind)
		}
	}
}

func mergeKeysByVersion() map[string][]string {
	kinds := map[string][]string{}
	for _, version := range mergeKeys().Get("kinds").AsMap() {
		for _, kind := range version.Value.Fields {
			kinds[version.Key] = append(kinds[version.Key], kind.Key)
		}
	}
	return kinds
}

func isClusterScoped(apiVersion, kind string) bool {
	group, version := resid.ParseGroupVersion(apiVersion)
	return resid.NewGvk(group, version, kind).IsClusterScoped()
}

func shortName(definition string) string { return strings.TrimPrefix(path.Base(definition), "io.k8s.") }

func kindsTable() string {
	byVersion := map[string][]string{}
	for name, definition := range openapi.Schema().Definitions {
		gvks, _ := definition.Extensions["x-kubernetes-group-version-kind"].([]any)
		for _, entry := range gvks {
			gvk := entry.(map[string]any)
			version := path.Join(gvk["group"].(string), gvk["version"].(string))
			if _, isObject := definition.Properties["metadata"]; isObject {
				byVersion[version] = append(byVersion[version], fmt.Sprintf("    %s: %s\n", gvk["kind"], shortName(name)))
			}
		}
	}
	table := "kinds:\n"
	for _, version := range slices.Sorted(maps.Keys(byVersion)) {
		table += "  " + version + ":\n" + strings.Join(slices.Sorted(slices.Values(byVersion[version])), "")
	}
	return table
}

// typesTable keeps the fields that lead to a list that is merged. Each round finds
// those that lead to one of the round before.
func typesTable(t *testing.T) string {
	lines := map[string][]string{}
	for size := -1; ; {
		count := 0
		for name, definition := range openapi.Schema().Definitions {
			var found []string
			for key, property := range definition.Properties {
				if line := fieldLine(t, &openapi.ResourceSchema{Schema: &definition}, key, lines); line != "" {
					found = append(found, line)
				}
				if others := property.AdditionalProperties; others != nil && others.Schema != nil {
					if lines[shortName(others.Schema.Ref.String())] != nil {
						t.Fatalf("the values of the map %s.%s lead to a list that is merged", name, key)
					}
				}
			}
			if found != nil {
				lines[shortName(name)] = slices.Sorted(slices.Values(found))
			}
			count += len(found)
		}
		if count == size {
			break
		}
		size = count
	}
	table := "types:\n"
	for _, name := range slices.Sorted(maps.Keys(lines)) {
		table += "  " + name + ":\n" + strings.Join(lines[name], "")
	}
	return table
}

func fieldLine(t *testing.T, parent *openapi.ResourceSchema, key string, known map[string][]string) string {
	property := parent.Schema.Properties[key]
	if name := shortName(property.Ref.String()); known[name] != nil {
		return fmt.Sprintf("    %s: {type: %s}\n", key, name)
	}
	field := parent.Field(key)
	if field.Schema.Items == nil || !kschema.IsAssociative(field, nil, false) {
		return ""
	}
	_, keys := field.PatchStrategyAndKeyList()
	if len(keys) > 2 {
		t.Fatalf("%s is merged in a way that the evaluator does not know", key)
	}
	if name := shortName(field.Schema.Items.Schema.Ref.String()); known[name] != nil {
		return fmt.Sprintf("    %s: {keys: [%s], type: %s}\n", key, strings.Join(keys, ", "), name)
	}
	return fmt.Sprintf("    %s: {keys: [%s]}\n", key, strings.Join(keys, ", "))
}
