package karmada

import (
	"cmp"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/bind/hubs"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/model"
)

// How specifically a selector matches an object.
const (
	noMatch = iota
	byKind
	byLabels
	byName
)

// A selector is a resourceSelector, checked.
type selector struct {
	hubs.Query
	anyVersion bool            // the hub serves the kind in this version, whichever an object is written in
	anchor     schedule.Anchor // of its labels
}

type selectors []selector

// checkSelectors checks them, fills in what the hub would, and warns of each that
// matches none of the objects.
func (r reader) checkSelectors(written []resourceSelector, objects *hubs.Index) (checked selectors) {
	for _, w := range written {
		if w.Value == nil {
			continue
		}
		r.checkNamespace(w)
		s := selector{}
		s.ID = model.ID{Kind: w.Kind, Namespace: cmp.Or(r.id.Namespace, w.Namespace), Name: w.Name}
		s.Group, s.Version = kinds.SplitAPIVersion(w.APIVersion)
		if w.Name == "" {
			s.Labels = r.in.Fleet.ParseLeniently(r.d, w.LabelSelector)
		} else if w.LabelSelector != nil {
			r.d.Warnf(w.At("labelSelector"), "no-effect", "a labelSelector beside a name is ignored")
		}
		s.anyVersion = objects.Serves(s.Query)
		s.anchor = objects.Anchor(s.Query)
		malformed := s.Labels != nil && s.Labels.Malformed != ""
		if !r.d.Failed() && !malformed && !objects.Has(s.Query) {
			diag := r.d.Warnf(w.At(), "no-match", "the sources have no %s of %s", s.Query, w.APIVersion)
			diag.Hint = objects.NearMiss(s.Query)
		}
		checked = append(checked, s)
	}
	return checked
}

func (r reader) checkNamespace(s resourceSelector) {
	const message = "a %s selects only in its own namespace, %s"
	switch {
	case r.id.Namespace == "" || s.Namespace == "" || s.Namespace == r.id.Namespace:
	case r.ack:
		r.d.Warnf(s.At("namespace"), "no-effect", message, r.id.Kind, r.id.Namespace)
	default:
		r.d.Errorf(s.At("namespace"), "invalid-policy", message, r.id.Kind, r.id.Namespace).
			Hintf("use a Cluster%s", r.id.Kind)
	}
}

// A subject is an object as selectors see it. Overrides may have changed its name
// and labels.
type subject struct {
	source *model.Object
	name   string
	labels map[string]string
}

// newSubject takes the name and labels from patched, unless that is nil.
func newSubject(o *model.Object, patched *model.Value) subject {
	if patched == nil {
		return subject{o, o.Name, hubs.Labels(o)}
	}
	metadata := patched.Get("metadata")
	return subject{o, metadata.Get("name").AsString(), metadata.Get("labels").AsStrings()}
}

func (s *selector) rank(o subject) int {
	switch {
	case !o.source.Is(s.Group, s.Kind), s.Version != o.source.Version && !s.anyVersion:
		return noMatch
	case s.Namespace != "" && s.Namespace != o.source.Namespace, s.Name != "" && s.Name != o.name:
		return noMatch
	case s.Name != "":
		return byName
	case s.Labels == nil:
		return byKind
	case s.Labels.Matches(o.labels):
		return byLabels
	default:
		return noMatch
	}
}

// mayTouch returns the test for what a policy with an error may have been meant for.
func (ss selectors) mayTouch(namespace string) func(*model.Object) bool {
	fits := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	return func(o *model.Object) bool {
		mayMatch := func(s selector) bool {
			return fits(s.Kind, o.Kind) && fits(s.Name, o.Name) && fits(s.Namespace, o.Namespace)
		}
		return fits(namespace, o.Namespace) && (len(ss) == 0 || slices.ContainsFunc(ss, mayMatch))
	}
}

// A directory finds the policies that select an object, without trying all of them.
type directory[P comparable] struct {
	filed   map[slot][]entry[P]
	reaches map[reach]bool
}

// A reach is the objects of one kind that a policy can select: those in its
// namespace, or all for "".
type reach struct{ namespace, group, kind string }

// A slot is where selectors are filed: under the name or one of the labels that they ask for.
type slot struct {
	reach
	name, key, value string
}

type entry[P comparable] struct {
	policy   P
	selector *selector
}

// A match is a policy, and the best rank that its selectors give an object.
type match[P comparable] struct {
	policy P
	rank   int
}

func newDirectory[P comparable]() directory[P] {
	return directory[P]{map[slot][]entry[P]{}, map[reach]bool{}}
}

func (d directory[P]) add(policy P, namespace string, ss selectors) {
	for i, s := range ss {
		at := slot{reach: reach{namespace, s.Group, s.Kind}, name: s.Name, key: s.anchor.Key}
		d.reaches[at.reach] = true
		values := s.anchor.Values
		if len(values) == 0 {
			values = []string{""}
		}
		for _, at.value = range values {
			d.filed[at] = append(d.filed[at], entry[P]{policy, &ss[i]})
		}
	}
}

// covers reports whether any policy of the namespace selects objects of o's kind.
func (d directory[P]) covers(namespace string, o *model.Object) bool {
	return d.reaches[reach{namespace, o.Group, o.Kind}]
}

// matches returns the policies of a namespace that select o, in no particular order.
func (d directory[P]) matches(namespace string, o subject) (found []match[P]) {
	places := map[P]int{}
	try := func(at slot) {
		at.reach = reach{namespace, o.source.Group, o.source.Kind}
		for _, e := range d.filed[at] {
			rank := e.selector.rank(o)
			if i, known := places[e.policy]; known {
				found[i].rank = max(found[i].rank, rank)
			} else if rank != noMatch {
				places[e.policy] = len(found)
				found = append(found, match[P]{e.policy, rank})
			}
		}
	}
	try(slot{})
	try(slot{name: o.name})
	for key, value := range o.labels {
		try(slot{key: key})
		try(slot{key: key, value: value})
	}
	return found
}
