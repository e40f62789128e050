package apiserver

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// A constraint reports what a server would refuse in a well-formed value.
//
// It sees the value as decoded: a field that is null, or zero where Go cannot tell
// zero from absent, is gone. Defaults may be missing, so a constraint that depends
// on a default has to know it. No message quotes a value, which may be secret.
type constraint func(c *checker, p *place)

// constraints holds the constraints of Go types, by [shape.name].
type constraints map[string][]constraint

// allConstraints are made at first use, so that only a check pays for them.
var allConstraints = sync.OnceValue(func() constraints {
	merged := constraints{}
	for _, some := range []constraints{
		selectorConstraints(), podConstraints(), containerConstraints(), volumeConstraints(), workloadConstraints(),
		batchConstraints(), autoscalerConstraints(), serviceConstraints(), networkConstraints(), storageConstraints(),
		configConstraints(), accessConstraints(), admissionConstraints(), flowConstraints(), definitionConstraints(),
	} {
		maps.Copy(merged, some)
	}
	return merged
})

// constrain holds a value, and all that is in it, to the constraints of their types.
func (c *checker) constrain(p *place, s *shape) {
	if s.form == listForm && s.elem.form == structForm {
		for i := range p.value.AsList() {
			c.constrain(p.item(i), s.elem)
		}
	}
	if s.form == mapForm && s.elem.form == structForm {
		for _, f := range p.value.AsMap() {
			c.constrain(p.field(f.Key), s.elem)
		}
	}
	// A server takes any selector for a metric.
	if s.form != structForm || s.name == "autoscaling.MetricIdentifier" {
		return
	}
	earlier := len(c.faults)
	c.hold(p, allConstraints()[s.name]...)
	sound := len(c.faults) == earlier
	for _, f := range p.value.AsMap() {
		if m := s.members[f.Key]; m != nil && m.shape.hasStructs() {
			c.constrain(p.field(f.Key), m.shape)
		}
	}
	// A struct that is left out is an empty one. What that lacks is worth saying
	// only if nothing else explains why it is left out.
	for _, key := range s.inner {
		if sound && p.value.Get(key) == nil {
			c.constrain(p.field(key), s.members[key].shape)
		}
	}
}

func (s *shape) hasStructs() bool {
	return s.form == structForm || (s.elem != nil && s.elem.form == structForm)
}

func (c *checker) hold(p *place, list ...constraint) {
	for _, holds := range list {
		holds(c, p)
	}
}

// on holds those of the fields that are given to the constraints. Here and below,
// keys have spaces between them.
func on(keys string, list ...constraint) constraint {
	split := strings.Fields(keys)
	return func(c *checker, p *place) {
		for _, key := range split {
			if p.value.Get(key) != nil {
				c.hold(p.field(key), list...)
			}
		}
	}
}

// within is on for a struct that counts as empty if it is left out.
func within(path string, list ...constraint) constraint {
	keys := strings.Split(path, ".")
	return func(c *checker, p *place) { c.hold(p.at(keys...), list...) }
}

// need is on for fields that have to be given.
func need(keys string, list ...constraint) constraint {
	split := strings.Fields(keys)
	given := on(keys, list...)
	return func(c *checker, p *place) {
		for _, key := range split {
			v := p.value.Get(key)
			blank := v.Is(model.String) && v.Text == ""
			if v == nil || blank {
				c.Errorf(p.field(key), "missing-field", "%s is required", key)
			}
		}
		if len(list) > 0 {
			given(c, p)
		}
	}
}

// items holds each item of a list to the constraints.
func items(list ...constraint) constraint {
	return func(c *checker, p *place) {
		for i := range p.value.AsList() {
			c.hold(p.item(i), list...)
		}
	}
}

// values holds each value of a map to the constraints.
func values(list ...constraint) constraint {
	return func(c *checker, p *place) {
		for _, f := range p.value.AsMap() {
			c.hold(p.field(f.Key), list...)
		}
	}
}

// provided holds a value to the constraints if it meets the condition.
func provided(condition func(*model.Value) bool, list ...constraint) constraint {
	return func(c *checker, p *place) {
		if condition(p.value) {
			c.hold(p, list...)
		}
	}
}

// until marks the constraints as dropped in a minor release of Kubernetes.
func until(minor int, list ...constraint) constraint {
	return func(c *checker, p *place) {
		earlier := len(c.faults)
		c.hold(p, list...)
		for i := earlier; i < len(c.faults); i++ {
			c.faults[i].Releases.Until = minor
		}
	}
}

// since marks the constraints as new in a minor release of Kubernetes.
func since(minor int, list ...constraint) constraint {
	return func(c *checker, p *place) {
		earlier := len(c.faults)
		c.hold(p, list...)
		for i := earlier; i < len(c.faults); i++ {
			c.faults[i].Releases.From = minor
		}
	}
}

// must reports a value that fails the test. what completes "name must".
func must(what string, test func(*model.Value) bool) constraint {
	return func(c *checker, p *place) {
		if !test(p.value) {
			c.Errorf(p, "invalid-value", "%s must %s", p.name(), what)
		}
	}
}

// forbid reports the fields if they are given. circumstance completes "is not allowed".
func forbid(keys, circumstance string) constraint {
	return on(keys, func(c *checker, p *place) {
		c.Errorf(p, "conflicting-fields", "%s is not allowed %s", p.key, circumstance)
	})
}

// oneOf takes a string from among the choices, or an empty one if "-" is among them.
func oneOf(choices string) constraint {
	allowed := strings.Fields(choices)
	shown := slices.DeleteFunc(slices.Clone(allowed), func(choice string) bool { return choice == "-" })
	optional := len(shown) < len(allowed)
	return func(c *checker, p *place) {
		if text := p.value.AsString(); !slices.Contains(shown, text) && (text != "" || !optional) {
			c.notAmong(p, shown)
		}
	}
}

func (c *checker) notAmong(p *place, choices []string) {
	fault := c.Errorf(p, "invalid-value", "%s is not one of the allowed values", p.name())
	fault.Hint = words.Choices(p.value.AsString(), choices)
}

// between bounds a number. It passes over a string that stands in its place.
func between(least, most int64) constraint {
	return func(c *checker, p *place) {
		switch n, isNumber := p.value.AsInt(); {
		case !isNumber, least <= n && n <= most:
		case most == math.MaxInt64:
			c.Errorf(p, "invalid-value", "%s must be at least %d", p.name(), least)
		default:
			c.Errorf(p, "invalid-value", "%s must be from %d to %d", p.name(), least, most)
		}
	}
}

func atLeast(least int64) constraint { return between(least, math.MaxInt64) }

// atMost bounds the items of a list, or the bytes of a string.
func atMost(most int) constraint {
	return func(c *checker, p *place) {
		if len(p.value.AsList()) > most {
			c.Errorf(p, "too-large", "%s must have at most %s", p.name(), words.Count(most, "item"))
		}
		if len(p.value.AsString()) > most {
			c.Errorf(p, "too-large", "%s must have at most %d bytes", p.name(), most)
		}
	}
}

// exclusive reports all but one of the fields.
func exclusive(keys string) constraint {
	split := strings.Fields(keys)
	return func(c *checker, p *place) { c.excludeEachOther(p, split) }
}

func (c *checker) excludeEachOther(p *place, keys []string) (given bool) {
	first := ""
	for _, key := range keys {
		switch {
		case p.value.Get(key) == nil:
		case first == "":
			first = key
		default:
			c.Errorf(p.field(key), "conflicting-fields", "%s and %s exclude each other", first, key)
		}
	}
	return first != ""
}

// exactlyOne is exclusive for fields of which one has to be given.
func exactlyOne(keys string) constraint {
	split := strings.Fields(keys)
	return func(c *checker, p *place) {
		if !c.excludeEachOther(p, split) {
			c.needsOne(p, split)
		}
	}
}

// anyOf asks for at least one of the fields.
func anyOf(keys string) constraint {
	split := strings.Fields(keys)
	return func(c *checker, p *place) {
		if !slices.ContainsFunc(split, func(key string) bool { return p.value.Get(key) != nil }) {
			c.needsOne(p, split)
		}
	}
}

func (c *checker) needsOne(p *place, keys []string) {
	c.Errorf(p, "missing-field", "%s needs one of %s", p.name(), words.Some(keys))
}

// chosenBy ties fields to the values of a discriminator, as "Resource:resource":
// each is required with its value, and not allowed with another.
func chosenBy(discriminator, pairs string) constraint {
	var list []constraint
	for pair := range strings.FieldsSeq(pairs) {
		value, key, _ := strings.Cut(pair, ":")
		list = append(list,
			provided(is(discriminator, value), need(key)),
			provided(not(is(discriminator, value)), forbid(key, "unless "+discriminator+" is "+value)))
	}
	return provided(has(discriminator), list...)
}

// distinct reports the items of a list that repeat an earlier one's value of key,
// or the item itself if key is empty.
func distinct(key string) constraint {
	keys := strings.Fields(key)
	return func(c *checker, p *place) { c.distinct(p, keys, map[string]bool{}) }
}

func (c *checker) distinct(list *place, keys []string, seen map[string]bool) {
	for i, item := range list.value.AsList() {
		v := item.Get(keys...)
		if v == nil {
			continue
		}
		if seen[v.Text] {
			repeat := list.item(i).at(keys...)
			c.Errorf(repeat, "duplicate-entry", "%s is the same as in an earlier entry of %s", repeat.name(), list.name())
		}
		seen[v.Text] = true
	}
}

// enabled is true of a map whose key is true.
func enabled(key string) func(*model.Value) bool {
	return func(v *model.Value) bool { return v.Get(key).AsBool() }
}

// disabled is true of a map whose key is given as false.
func disabled(key string) func(*model.Value) bool {
	return func(v *model.Value) bool { return v.Get(key).Is(model.Bool) && !v.Get(key).AsBool() }
}

// intOr returns a whole number, or its default if it is left out.
func intOr(v *model.Value, fallback int64) int64 {
	if n, given := v.AsInt(); given {
		return n
	}
	return fallback
}

// contains reports whether a list has the string.
func contains(list *model.Value, text string) bool {
	return slices.ContainsFunc(list.AsList(), func(item *model.Value) bool { return item.Text == text })
}
