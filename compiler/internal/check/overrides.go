package check

import (
	"slices"
	"strconv"

	"github.com/fleetc/fleetc/compiler/internal/override"
	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/model"
)

// checkReach warns of overrides that met no object. It passes over those that have
// a warning already, which mostly says why.
func checkReach(documents []*model.Object, policies []*override.Policy, diags *model.Diagnostics) {
	warned := map[model.ID]bool{}
	for _, d := range *diags {
		if d.Severity == model.Warning {
			warned[d.Subject] = true
		}
	}
	starts := map[model.ID]model.Pos{}
	for _, o := range documents {
		starts[o.ID] = o.Pos()
	}
	for _, p := range policies {
		if !warned[p.ID] {
			p.WarnUnreached(starts[p.ID], diags)
		}
	}
}

// checkPatchedContainers warns of a patch that names a container by its number,
// where that number now means another container than in the previous output.
func (v *visit) checkPatchedContainers(c *inspected, found *findings) {
	if v.podSpec == nil || len(v.delivered) == 0 || len(c.Origin.Overrides()) == 0 {
		return
	}
	for _, before := range v.replaced(c, c.Clusters) {
		for _, list := range []string{"initContainers", "containers"} {
			path := append(slices.Clip(v.podSpec), list)
			lists := containerLists{before.Origin.Root().Get(path...).AsList(), c.patched().Get(path...).AsList()}
			if !lists.shifted() {
				continue
			}
			for _, edit := range override.NumberedEdits(c.Origin) {
				segments := pointer.Split(edit.Path)
				if len(segments) <= len(path)+1 || !slices.Equal(segments[:len(path)], path) {
					continue
				}
				i, _ := strconv.Atoi(segments[len(path)])
				if was, is := lists.strayed(i, segments[len(path)+1:]); was != is {
					found.on(c.objectCopy, before.Clusters).
						Warnf(edit.Pos, "override-shifted", "%s now changes the container %s of %s, where it changed %s",
							edit.Policy, is, c.ID, was).
						Hintf("it goes by the container's place in the list; correct the number, or add new containers last")
				}
			}
		}
	}
}

// containerLists are one list of a pod, in the previous output and now.
type containerLists struct{ before, now []*model.Value }

func nameOf(container *model.Value) string { return container.Get("name").AsString() }

func containerNamed(list []*model.Value, name string) *model.Value {
	if i := slices.IndexFunc(list, func(c *model.Value) bool { return nameOf(c) == name }); i >= 0 {
		return list[i]
	}
	return nil
}

func (l containerLists) shifted() bool {
	for i := range min(len(l.before), len(l.now)) {
		if nameOf(l.before[i]) != nameOf(l.now[i]) {
			return true
		}
	}
	return false
}

// strayed returns the container that an edit of a field of the one at index i used
// to reach, and the one that it reaches now. They are equal unless the files show
// otherwise: the patch's number may have been corrected along with the list.
func (l containerLists) strayed(i int, field []string) (was, is string) {
	if i >= min(len(l.before), len(l.now)) {
		return "", ""
	}
	was = nameOf(l.before[i])
	is = nameOf(l.now[i])
	formerNow := containerNamed(l.now, was)
	presentBefore := containerNamed(l.before, is)
	renamed := formerNow == nil && presentBefore == nil
	// An item that is appended lands at another index in each container.
	if _, err := strconv.Atoi(field[len(field)-1]); err == nil {
		field = field[:len(field)-1]
	}
	same := func(a, b *model.Value) bool { return pointer.Get(a, field).Equal(pointer.Get(b, field)) }
	lost := formerNow == nil || !pointer.Get(l.before[i], field[:1]).Equal(pointer.Get(formerNow, field[:1]))
	gained := presentBefore == nil || !same(presentBefore, l.now[i])
	if renamed || !lost || !gained {
		return is, is
	}
	return was, is
}
