package apiserver

import (
	"slices"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// An Update is a server-side apply to an object that the same agent applied before.
type Update struct {
	Before, After *model.Value
	// Live is the object on the cluster. Nil means what a server makes of Before.
	Live *model.Value
}

// MayRefuseUpdate reports whether [ValidateUpdate] can find anything in objects
// like root, so that a caller need not read the earlier one.
func MayRefuseUpdate(root *model.Value, definition *Definition) bool {
	if definition == nil {
		return fixedFields[kindOf(root)] != nil
	}
	v := definition.validatorOf(root)
	return v != nil && v.onUpdate() != nil
}

// ValidateUpdate returns the reasons for which a server would refuse the update,
// beyond those for which it would refuse to create the object. They are positioned in After.
func ValidateUpdate(u Update, definition *Definition) []Fault {
	if !MayRefuseUpdate(u.After, definition) || u.Before.Equal(u.After) {
		return nil
	}
	// Most updates bump an image. These kinds fix only their selector, so they take that.
	onlySelectorFixed := kindOf(u.After) == groupKind{"apps", "Deployment"} || kindOf(u.After) == groupKind{"apps", "DaemonSet"}
	if onlySelectorFixed && u.Live == nil && NewSample(u.Before).Covers(u.After) {
		return nil
	}
	var crd *model.Object
	if definition != nil {
		crd = definition.crd
	}
	before := Stored(u.Before, crd)
	after := Stored(u.After, crd)
	live := before
	if u.Live != nil {
		live = Stored(u.Live, crd)
	}
	updated := SchemaOf(after, crd).update(live, before, after)
	if definition != nil {
		return definition.transitions(live, updated)
	}
	return append(immutable(live, updated), leftovers(after, updated)...)
}

// update returns what an apply of after leaves of live. The agent owns what it
// wrote before, and gives up what it no longer writes. All else stays, also a
// default that the new content would not get.
func (s Schema) update(live, before, after *model.Value) *model.Value {
	switch {
	case live == nil:
		return after
	case after == nil || after.Implied:
		if before != nil && !before.Implied {
			return after
		}
		return live
	case !live.Is(after.Type) || s.Atomic(after):
		return after
	case after.Is(model.List):
		return s.updateItems(live, before, after)
	}
	updated := mapFields(after, func(f model.Field) *model.Value {
		return s.Field(f.Key).update(live.Get(f.Key), before.Get(f.Key), f.Value)
	})
	for _, f := range live.Fields {
		if owned := before.Get(f.Key); after.Get(f.Key) == nil && (owned == nil || owned.Implied) {
			updated = updated.With(f.Value, f.Key)
		}
	}
	return updated
}

func (s Schema) updateItems(live, before, after *model.Value) *model.Value {
	inBefore := s.Match(after.Items, before.AsList())
	updated := *after
	updated.Items = slices.Clone(after.Items)
	for i, inLive := range s.Match(after.Items, live.Items) {
		if inLive >= 0 && inBefore[i] >= 0 {
			updated.Items[i] = s.Item().update(live.Items[inLive], before.Items[inBefore[i]], after.Items[i])
		}
	}
	return &updated
}

// leftovers reports the defaults that stay on a workload and contradict what is
// written now, as rollingUpdate does the strategy Recreate.
func leftovers(after, updated *model.Value) (found []Fault) {
	if kindOf(after).group != "apps" {
		return nil
	}
	for _, fault := range addedFaults(after, updated) {
		if fault.Code == "conflicting-fields" {
			fault.Code = "immutable-field"
			fault.Message = fault.Field + " cannot be dropped: the cluster filled in a default, and an apply keeps it"
			fault.Hint = "first write that default in the object and let it sync, then make this change and leave it out"
			found = append(found, fault)
		}
	}
	return found
}

// addedFaults returns what is wrong with merged and not with source. Both are in their [Stored] form.
func addedFaults(source, merged *model.Value) []Fault {
	s := builtinShape(source)
	if s == nil {
		return nil
	}
	faultsOf := func(root *model.Value) []Fault {
		c := checker{open: true} // the server may be newer than the types
		c.builtin(&place{value: root}, s, true)
		return c.firstOfEachField()
	}
	added := faultsOf(merged)
	if len(added) == 0 {
		return nil
	}
	// They go by their messages, since a merge moves the items of lists.
	own := faultsOf(source)
	return slices.DeleteFunc(added, func(fault Fault) bool {
		return slices.ContainsFunc(own, func(other Fault) bool { return other.Message == fault.Message })
	})
}

// transitions runs the rules that compare a custom resource with its old self.
func (d *Definition) transitions(live, updated *model.Value) []Fault {
	if !live.Get("apiVersion").Equal(updated.Get("apiVersion")) || secret.HoldsCiphertext(live) || secret.HoldsCiphertext(updated) {
		return nil
	}
	v := d.validatorOf(updated)
	old, _, _ := v.decode(live)
	object, _, _ := v.decode(updated)
	// A message may quote an old value too.
	redactor := secret.Redactor{Known: secret.In(live)}
	var c checker
	c.translate(&place{value: updated}, v, v.run(v.onUpdate(), object, old))
	for i, fault := range c.faults {
		c.faults[i].Code = "immutable-field"
		c.faults[i].Message = redactor.Message(fault.Message)
		c.faults[i].Hint = undoOrRename(kindOf(updated))
	}
	return c.firstOfEachField()
}
