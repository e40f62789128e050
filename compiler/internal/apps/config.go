package apps

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/internal/build/substitute"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// Written is the part of fleetc.yaml that is about apps. Embed it.
type Written struct {
	Vars []writtenVars  `field:"vars"`
	Apps []writtenEntry `field:"apps"`
}

type writtenVars struct {
	decode.Node
	Clusters *model.Value `field:"clusters"`
	Set      *model.Value `field:"set,required"`
}

type writtenEntry struct {
	decode.Node
	Name       string         `field:"name"`
	Path       *model.Value   `field:"path"`
	Chart      string         `field:"chart"`
	Repo       string         `field:"repo"`
	Version    *model.Value   `field:"version"`
	Values     []*model.Value `field:"values"`
	Namespace  string         `field:"namespace"`
	Ref        *model.Value   `field:"ref"`
	Clusters   *model.Value   `field:"clusters"`
	Substitute bool           `field:"substitute"`
	Vars       *model.Value   `field:"vars"`
	Allow      *model.Value   `field:"allow"`

	// Later stages read these from model.AppEntry.Root.
	Policy   *model.Value `field:"policy"`
	Strategy *model.Value `field:"strategy"`
	After    []string     `field:"after"`
}

// A Config is what [Written] says, once it is checked.
type Config struct {
	vars    []varsEntry
	entries []*entry
}

type varsEntry struct {
	clusters labels.Selector
	set      map[string]*model.Value
}

// An entry is one item of apps.
type entry struct {
	root       *model.Value
	name       string // "" if its paths have a wildcard
	clusters   labels.Selector
	scheduled  bool // it has a policy, which chooses among the clusters later
	vars       map[string]*model.Value
	substitute bool
	allow      *model.Allowance

	paths          []*substitute.Expression // for a chart, that alone
	isChart        bool
	repo, version  string // of a chart that is vendored
	values         []values
	namespace, ref *substitute.Expression // nil if left out
}

// values is an item of an entry's values: one of the two.
type values struct {
	file   *substitute.Expression
	inline *substitute.Tree
}

// Check returns the configuration. It may be used only if nothing was reported.
func (w *Written) Check(d *decode.Decoder, diags *model.Diagnostics) Config {
	var c Config
	for _, v := range w.Vars {
		c.vars = append(c.vars, varsEntry{d.Selector(v.Clusters), d.Variables(v.Set)})
	}
	for _, written := range w.Apps {
		if written.Value != nil {
			c.entries = append(c.entries, entryChecker{written, d, diags}.entry())
		}
	}
	return c
}

type entryChecker struct {
	writtenEntry
	d     *decode.Decoder
	diags *model.Diagnostics
}

func (c entryChecker) entry() *entry {
	e := &entry{
		root:       c.Value,
		name:       c.Name,
		clusters:   c.d.Selector(c.Clusters),
		scheduled:  c.Has("policy"),
		vars:       c.d.Variables(c.Vars),
		substitute: c.Substitute,
		allow:      c.d.Allowance(c.Allow),
		isChart:    c.Has("chart"),
		repo:       c.Repo,
		version:    c.d.Word(c.Version, "version"),
		namespace:  c.expression(c.Namespace, "namespace"),
		ref:        c.expression(c.d.Word(c.Ref, "ref"), "ref"),
	}
	c.checkKeys()
	written := c.writtenPaths()
	for _, v := range written {
		e.paths = append(e.paths, substitute.Parse(markWildcards(v.Text), v.Pos, c.diags))
	}
	c.checkName(written)
	for _, v := range c.Values {
		e.values = append(e.values, c.values(v))
	}
	return e
}

func (c entryChecker) expression(text, key string) *substitute.Expression {
	if text != "" {
		return substitute.Parse(text, c.At(key).Pos, c.diags)
	}
	if v := c.Value.Get(key); v.Is(model.String) {
		c.d.Errorf(v, "invalid-value", "%s may not be empty", key).Hintf("give it a value, or leave it out")
	}
	return nil
}

// checkKeys reports the keys that need or exclude each other.
func (c entryChecker) checkKeys() {
	for _, keys := range [][2]string{{"path", "chart"}, {"clusters", "policy"}} {
		if c.Has(keys[0]) && c.Has(keys[1]) {
			c.d.Errorf(c.At(keys[1]), "conflicting-fields", "%s and %s exclude each other", keys[0], keys[1]).
				See(c.At(keys[0]).Pos, "%s is set here", keys[0])
		}
	}
	if !c.Has("path") && !c.Has("chart") {
		c.d.Errorf(c.Value, "missing-field", "an app needs a path or a chart")
		return
	}
	for _, keys := range [][2]string{{"values", "chart"}, {"repo", "chart"}, {"repo", "version"}, {"version", "repo"}} {
		if c.Has(keys[0]) && !c.Has(keys[1]) {
			c.d.Errorf(c.At(keys[0]), "missing-field", "an app that has %s needs %s too", keys[0], keys[1])
		}
	}
}

// writtenPaths returns the strings under path, or that under chart.
func (c entryChecker) writtenPaths() []*model.Value {
	items := c.Path.AsList()
	switch {
	case c.Value.Get("chart").Is(model.String):
		items = []*model.Value{c.At("chart")}
	case c.Path.Absent():
	case len(items) == 0:
		items = []*model.Value{c.Path}
	}
	return slices.DeleteFunc(slices.Clone(items), func(v *model.Value) bool {
		if v.AsString() == "" {
			c.d.Errorf(v, "invalid-value", "this must name a folder or a file").
				Hintf("write a path like apps/web, or several in [brackets], each in quotes if it has a variable")
		}
		return v.AsString() == ""
	})
}

// checkName makes sure that either name or the wildcards name the app.
func (c entryChecker) checkName(paths []*model.Value) {
	if len(paths) == 0 {
		return
	}
	count := func(v *model.Value) int { return strings.Count(markWildcards(v.Text), wildcard) }
	for _, v := range paths {
		if strings.Contains(markWildcards(v.Text), wildcard+wildcard) {
			c.d.Errorf(v, "invalid-value", "a path cannot have **").Hintf("write one * for each level of folders")
		} else if count(v) != count(paths[0]) {
			c.d.Errorf(v, "invalid-value", "each path of an entry must have as many * as the first, since they name the app")
		}
	}
	switch {
	case count(paths[0]) > 0 && c.Name != "":
		c.d.Errorf(c.At("name"), "conflicting-fields", "an entry with a * gives an app for each match, and cannot have a name").
			Hintf("remove the name, or write the folder in place of the *")
	case count(paths[0]) > 0 && c.Has("repo"):
		c.d.Errorf(paths[0], "invalid-value", "with repo, chart is the name of one chart, and cannot have a *")
	case count(paths[0]) > 0:
	case c.Name == "":
		c.d.Errorf(c.Value, "missing-field", "an app needs a name, unless a * in its path gives one")
	case !isAppName(c.Name):
		c.d.Errorf(c.At("name"), "invalid-name", "%q cannot name an app", c.Name).Hintf("use %s", appNameRule)
	}
}

const appNameRule = "at most 63 letters, digits, dashes, dots and underscores, and start and end with a letter or digit"

func isAppName(name string) bool { return name != "" && len(validation.IsValidLabelValue(name)) == 0 }

func (c entryChecker) values(v *model.Value) values {
	switch {
	case v.Is(model.Map):
		return values{inline: substitute.Values(v, c.diags)}
	case v.AsString() != "":
		return values{file: substitute.Parse(v.Text, v.Pos, c.diags)}
	}
	c.d.Errorf(v, "wrong-type", "each item of values must be the path of a file, or a map of values")
	return values{}
}
