package helm

import (
	"maps"
	"slices"
	"text/template"
)

// functions returns those of templates that fleetc replaces. They note in result what
// they are asked.
func functions(take Take, result *Result) template.FuncMap {
	replaced := template.FuncMap{
		"lookup": func(apiVersion, kind, namespace, name string) map[string]any {
			if asked := (Lookup{apiVersion, kind, namespace, name}); !slices.Contains(result.Lookups, asked) {
				result.Lookups = append(result.Lookups, asked)
			}
			return map[string]any{}
		},
		// Sprig's two follow the order of a map.
		"keys":   sortedKeys,
		"values": sortedValues,
	}
	if take != Real {
		maps.Copy(replaced, sampler{take, result}.functions())
	}
	return replaced
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}
