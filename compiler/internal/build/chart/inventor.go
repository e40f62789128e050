package chart

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fleetc/fleetc/compiler/internal/build/chart/helm"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// An Inventor is a release whose templates made up a value.
type Inventor struct {
	chart   *Chart
	pos     model.Pos
	outputs []helm.Output
}

// inventorOf returns the release that an object is of, or else the first.
func (c comparison) inventorOf(root *model.Value) Inventor {
	i := slices.IndexFunc(c.inventors, func(v Inventor) bool { return v.outputAt(root.Pos) >= 0 })
	return c.inventors[max(i, 0)]
}

// outputAt returns the index of the output whose template has the position, or -1.
func (v Inventor) outputAt(pos model.Pos) int {
	return slices.IndexFunc(v.outputs, func(o helm.Output) bool { return v.chart.repo.Show(v.chart.files[o.File].path) == pos.Path() })
}

var (
	valuesKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.Values\.([\w.]*\w)`) })
	word      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`) })
)

// likelyKey guesses the key of the values that sets a field, or returns "". It goes by the
// keys that the field's line names, and by how like the field's name a key is.
func (v Inventor) likelyKey(at model.Pos, field []string) string {
	i := v.outputAt(at)
	if i < 0 {
		return ""
	}
	template := v.chart.files[v.outputs[i].File]
	name := wordsOf(field[len(field)-1])
	best, most := "", 0
	consider := func(key string, score int) {
		segments := strings.Split(key, ".")
		if like := likeness(name, wordsOf(segments[len(segments)-1])); like > 0 {
			// Of two that are alike, the one with fewer parts is less likely to be a feature's own.
			score += 4*like + likeness(name, wordsOf(key)) + max(0, 4-len(segments))
		}
		if score > most {
			best = key
			most = score
		}
	}
	for number, line := range strings.Split(string(template.data), "\n") {
		for _, match := range valuesKey().FindAllStringSubmatch(line, -1) {
			if int32(number)+1 == at.Line {
				consider(match[1], 100)
			} else {
				consider(match[1], 0)
			}
		}
	}
	folder := template.name[:strings.LastIndex(template.name, "templates/")]
	if j := slices.IndexFunc(v.chart.files, named(path.Join(folder, "values.yaml"))); j >= 0 {
		defaults, _ := yaml.ParseValue(v.chart.files[j].data) // with a fault it offers nothing
		for _, key := range unsetKeys(defaults, "") {
			consider(key, 0)
		}
	}
	if best == "" {
		return ""
	}
	return v.outputs[i].Scope + best
}

func wordsOf(name string) []string {
	words := word().FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
	}
	return words
}

// likeness is greater the more words two names share, and the fewer they do not.
func likeness(name, other []string) int {
	shared := len(slices.DeleteFunc(slices.Clone(other), func(w string) bool { return !slices.Contains(name, w) }))
	return max(0, 3*shared-(len(other)-shared))
}

// unsetKeys returns the keys below v, but for the global ones, that have no value.
func unsetKeys(v *model.Value, prefix string) (keys []string) {
	for _, f := range v.AsMap() {
		switch {
		case f.Key == "global":
		case f.Value.Absent() || (f.Value.Is(model.String) && f.Value.Text == ""):
			keys = append(keys, prefix+f.Key)
		default:
			keys = append(keys, unsetKeys(f.Value, prefix+f.Key+".")...)
		}
	}
	return keys
}
