package apiserver

import (
	"math"

	"github.com/fleetc/fleetc/model"
)

// freeFields are the fields in which the copies of an object mostly differ, and that
// no constraint of another field reads. Each has all that is asked of a value in it,
// or of each value if it is a list or a map.
var freeFields = map[string][]constraint{
	"Container.image":          {trimmed},
	"Container.args":           {},
	"Container.command":        {},
	"EnvVar.value":             {},
	"ConfigMap.data":           {},
	"ObjectMeta.annotations":   {},
	"IngressRule.host":         {notAddress, hostName.value},
	"IngressTLS.hosts":         {hostName.value},
	"DeploymentSpec.replicas":  {replicaCount},
	"StatefulSetSpec.replicas": {replicaCount},
}

func replicaCount(c *checker, p *place) {
	c.integer(p, math.MaxInt32, false)
	natural(c, p)
}

// room is what a sample may hold, and what its free fields may gain. Twice that is
// within every limit on size.
const room = 100 << 10

// A Sample is a validated object of a built-in kind. It spares others that are nearly
// the same their own validation, at a cost that follows what differs.
type Sample struct {
	root  *model.Value
	shape *shape
}

// NewSample returns the sample of root, which may have implied values. It returns nil
// for an object that cannot stand for others.
func NewSample(root *model.Value) *Sample {
	s := builtinShape(root)
	if s == nil || root.Get("sops") != nil || leastSize(root, true) > room {
		return nil
	}
	return &Sample{root, s}
}

// Covers reports whether root surely has no fault that the sample lacks.
func (s *Sample) Covers(root *model.Value) bool {
	return s != nil && new(likeness).of(s.root, root, s.shape, nil)
}

// A likeness compares two objects that may differ in their free fields.
type likeness struct {
	checker checker
	gained  int // bytes
}

// of reports whether b is a, but for valid values in free fields. free is nil outside of one.
func (l *likeness) of(a, b *model.Value, s *shape, free []constraint) bool {
	switch {
	case a == b || (a.Implied && b.Implied):
		return true
	case a.Type != b.Type || a.Implied != b.Implied || len(a.Items) != len(b.Items) || len(a.Fields) != len(b.Fields):
		return false
	case a.Text != b.Text:
		return free != nil && l.fits(a, b, free)
	}
	var elem *shape
	if s != nil {
		elem = s.elem
	}
	for i, item := range b.Items {
		if !l.of(a.Items[i], item, elem, free) {
			return false
		}
	}
	for i, f := range b.Fields {
		if a.Fields[i].Key != f.Key || !l.ofField(a.Fields[i].Value, f, s, free) {
			return false
		}
	}
	return true
}

func (l *likeness) ofField(a *model.Value, b model.Field, s *shape, free []constraint) bool {
	switch {
	case a == b.Value:
		return true
	case s == nil:
		return l.of(a, b.Value, nil, nil)
	case s.form == mapForm:
		return l.of(a, b.Value, s.elem, free)
	}
	if m := s.members[b.Key]; m != nil {
		return l.of(a, b.Value, m.shape, m.free)
	}
	return l.of(a, b.Value, nil, nil)
}

func (l *likeness) fits(a, b *model.Value, constraints []constraint) bool {
	// An empty string counts as left out, and other constraints do ask about that.
	if a.Text == "" || b.Text == "" {
		return false
	}
	l.gained += len(b.Text)
	l.checker.hold(&place{value: b}, constraints...)
	return len(l.checker.faults) == 0 && l.gained <= room
}
