package chart

import (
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

// likelyKeys guesses the keys of the values that set the fields of an object.
func (v Inventor) likelyKeys(root *model.Value, fields []model.MadeUp) (keys []string) {
	for _, field := range fields {
		if key := v.likelyKey(posOf(field, root), field.Path); key != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// likelyKey guesses the key of the values that sets a field, or returns "". That is the one
// which the field's line gives a default, or else the one whose name is most like the field's.
func (v Inventor) likelyKey(at model.Pos, field []string) string {
	i := v.outputAt(at)
	if i < 0 {
		return ""
	}
	output := v.outputs[i]
	template := v.chart.files[output.File]
	lines := strings.Split(string(template.data), "\n")
	line := lines[min(max(int(at.Line), 1), len(lines))-1]
	if match := valuesKey().FindStringSubmatch(line); match != nil && strings.Contains(line, "default") {
		return output.Scope + match[1]
	}
	name := wordsOf(field[len(field)-1])
	best, most := "", 0
	for _, key := range v.chart.keysNear(template) {
		if score := likeness(name, wordsOf(key)); score > most {
			best = output.Scope + key
			most = score
		}
	}
	return best
}

// keysNear returns the keys that a template and the helpers beside it read, and those that
// its chart leaves without a value.
func (c *Chart) keysNear(template file) (keys []string) {
	folder := template.name[:strings.LastIndex(template.name, "templates/")]
	for _, f := range c.files {
		switch {
		case f.name == template.name || strings.HasPrefix(f.name, folder+"templates/_"):
			for _, match := range valuesKey().FindAllSubmatch(f.data, -1) {
				keys = append(keys, string(match[1]))
			}
		case f.name == folder+"values.yaml":
			defaults, _ := yaml.ParseValue(f.data) // with a fault it offers nothing
			keys = append(keys, unsetKeys(defaults, "")...)
		}
	}
	return keys
}

func wordsOf(name string) []string {
	words := word().FindAllString(name, -1)
	for i := range words {
		words[i] = strings.ToLower(words[i])
		if words[i] == "crt" { // a Secret has tls.crt where values have tls.cert
			words[i] = "cert"
		}
	}
	return words
}

// likeness is greater the more words a key shares with a field's name, and the fewer it
// does not. It is 0 unless the two end in the same word, as in "password".
func likeness(name, key []string) int {
	if len(name) == 0 || len(key) == 0 || strings.TrimSuffix(key[len(key)-1], "s") != strings.TrimSuffix(name[len(name)-1], "s") {
		return 0
	}
	shared := len(slices.DeleteFunc(slices.Clone(name), func(w string) bool { return !slices.Contains(key, w) }))
	return max(1, 10+3*shared-len(key))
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
