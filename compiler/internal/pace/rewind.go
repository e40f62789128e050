package pace

import (
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/layout"
	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// rewind returns what the last finished release would have given a cluster that joins, or
// nil if that cannot be told. The sources of that release are gone, so it takes the cluster's
// objects of today, and undoes what the new release changes for the others of its stage.
// Those that are like it must all agree, or a cluster could get what was meant for another.
func (s *step) rewind(c *model.Cluster, record *lock.Run, stage model.ClusterSet) (deliveries []*model.Delivery) {
	var released model.ClusterSet
	for _, files := range record.Released {
		for _, f := range files {
			released = released.Union(f.Clusters)
		}
	}
	peers := stage.Intersect(released).Minus(s.joining)
	if len(peers) == 0 {
		return nil
	}
	ids := slices.Concat(slices.Collect(maps.Keys(record.Pending)), slices.Collect(maps.Keys(record.Released)))
	slices.SortFunc(ids, model.ID.Compare)
	for _, id := range slices.Compact(ids) {
		root, told := s.rewindObject(id, c, peers, record.Released[id])
		if !told {
			return nil
		}
		if root != nil {
			blob := model.NewBlob(yaml.Append(nil, root))
			v := model.Variant{Clusters: model.ClusterSet{c}, Blob: blob, Origin: s.in.Previous.Origin(blob)}
			if today := s.wantedOn(id, c); today != nil {
				v.Kept = today.Kept
				if s.root(*today).Equal(root) {
					v.Blob = today.Blob
				}
			}
			output := model.Output{ID: id, Path: layout.Path(id), Clusters: v.Clusters, Variants: []model.Variant{v}}
			deliveries = append(deliveries, &model.Delivery{Output: output})
		}
	}
	return deliveries
}

// rewindObject returns nil for an object that the release adds.
func (s *step) rewindObject(
	id model.ID, c *model.Cluster, peers model.ClusterSet, released []lock.File,
) (root *model.Value, told bool) {
	today := func(c *model.Cluster) *model.Value {
		if v := s.wantedOn(id, c); v != nil {
			return s.root(*v)
		}
		return nil
	}
	var fitting int
	for _, peer := range peers {
		var before *model.Value
		if at := slices.IndexFunc(released, func(f lock.File) bool { return f.Clusters.Has(peer) }); at >= 0 {
			before = s.in.Previous.Root(s.storedFile(released[at].Blob))
		}
		undone, fits := undo(today(c), before, today(peer))
		if !fits {
			continue // it differs from c where the release changes it, as by its region
		}
		if fitting > 0 && !same(undone, root) {
			return nil, false
		}
		root = undone
		fitting++
	}
	// Peers that the release leaves alone fit any cluster, and so cannot speak for the others.
	if fitting < len(peers) && (fitting == 0 || same(root, today(c))) {
		return nil, false
	}
	// SOPS signs a document as a whole, so one that is put together would not decrypt.
	isSigned := root.Get("sops") != nil && !same(root, today(c))
	return root, !isSigned
}

func (s *step) wantedOn(id model.ID, c *model.Cluster) *model.Variant {
	if d := find(s.Wanted, id); d != nil {
		return d.On(c)
	}
	return nil
}

// storedFile returns content that the lock names, or is about to.
func (s *step) storedFile(hash model.Hash) *model.Blob {
	if i := slices.IndexFunc(s.stored, func(b *model.Blob) bool { return b.Hash == hash }); i >= 0 {
		return s.stored[i]
	}
	return s.in.Previous.Stored(hash)
}

// undo takes out of v the change from before to after. Any of them may be nil for nothing.
// It does not fit if v differs from after where that has changed.
func undo(v, before, after *model.Value) (undone *model.Value, fits bool) {
	allAre := func(t model.Type) bool { return v.Is(t) && before.Is(t) && after.Is(t) }
	switch {
	case same(before, after):
		return v, true
	case same(v, after):
		return before, true
	case allAre(model.Map):
		undone = v
		for _, f := range slices.Concat(before.Fields, after.Fields) {
			child, fits := undo(v.Get(f.Key), before.Get(f.Key), after.Get(f.Key))
			if !fits {
				return nil, false
			}
			undone = undone.Without(f.Key)
			if child != nil {
				undone = undone.With(child, f.Key)
			}
		}
		return undone, true
	case allAre(model.List) && len(v.Items) == len(after.Items) && len(before.Items) == len(after.Items):
		undone = model.NewList()
		for i, item := range v.Items {
			child, fits := undo(item, before.Items[i], after.Items[i])
			if !fits {
				return nil, false
			}
			undone.Items = append(undone.Items, child)
		}
		return undone, true
	default:
		return nil, false
	}
}

func same(a, b *model.Value) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Equal(b)
}
