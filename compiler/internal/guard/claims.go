package guard

import (
	"bytes"

	"github.com/fleetc/fleetc/compiler/internal/kube/apiserver"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/kube/mark"
	"github.com/fleetc/fleetc/compiler/internal/pace"
	"github.com/fleetc/fleetc/model"
)

// destructiveUpdates finds the updates that make a cluster delete claims or other data.
// It looks at the end state, so that the change which causes one is the one that stops.
func (g *judge) destructiveUpdates() (hazards []hazard) {
	for _, s := range g.paced.Steps {
		for _, d := range s.Wanted {
			if len(g.before[d.ID]) == 0 || stakeOf(d.ID) < possibleData {
				continue
			}
			for _, v := range d.Variants {
				hazards = append(hazards, g.destructiveUpdatesTo(s, d.ID, v)...)
			}
		}
	}
	return hazards
}

func (g *judge) destructiveUpdatesTo(s *pace.Step, id model.ID, v model.Variant) (hazards []hazard) {
	previous := g.in.Previous
	// Few objects have such a setting, and the others need not be parsed or looked up.
	text, err := v.Blob.Bytes()
	previous.Fail(err)
	forced := g.opts.Forced[id]
	mayDestroy := bytes.Contains(text, []byte("whenScaled")) || mark.MayForce(text) || len(forced) > 0
	if v.Held || !mayDestroy {
		return nil
	}
	var held model.ClusterSet
	for _, hold := range s.Holds {
		held = held.Union(hold.Clusters)
	}
	for _, old := range previous.Variants(id, v.Clusters.Intersect(g.before[id])) {
		if old.Blob.Hash == v.Blob.Hash {
			continue
		}
		before := model.NewObject(previous.Root(old.Blob))
		after := model.NewObject(previous.Root(v.Blob))
		h := hazard{scope: scope{id, madeAgainOn(old.Clusters, forced, before, after)}, pos: v.Origin.Root().Pos, about: id}
		madeAgain := len(h.clusters) > 0
		switch {
		case scalesClaimsAway(before, after):
			h.clusters = old.Clusters
			h.what = id.String() + " shrinks"
			h.then = "whenScaled: Delete has the cluster delete the claims of the pods that go"
		case madeAgain && id.Kind != "StatefulSet":
			h.what = id.String() + " is deleted and made again"
			h.then = "it is marked to be forced, and deleting it can destroy data"
		case madeAgain && deletesClaims(before, "whenDeleted"):
			h.what = id.String() + " is deleted and made again"
			h.then = "it is marked to be forced, and whenDeleted: Delete has the cluster delete its claims"
		default:
			continue
		}
		h.later = h.clusters.Intersect(held)
		if id.Kind == "StatefulSet" {
			// An entry for the StatefulSet itself would approve its removal too.
			h.id = model.ID{Kind: "PersistentVolumeClaim", Namespace: id.Namespace, Name: id.Name}
		}
		hazards = append(hazards, h)
	}
	return hazards
}

func deletesClaims(set *model.Object, when string) bool {
	spec := set.Root.Get("spec")
	hasClaims := len(spec.Get("volumeClaimTemplates").AsList()) > 0
	return hasClaims && spec.Get("persistentVolumeClaimRetentionPolicy", when).AsString() == "Delete"
}

// scalesClaimsAway reports whether a StatefulSet gives up an ordinal, and its claims with it.
func scalesClaimsAway(before, after *model.Object) bool {
	if after.Kind != "StatefulSet" || !deletesClaims(after, "whenScaled") {
		return false
	}
	oldStart, oldEnd := ordinals(before)
	newStart, newEnd := ordinals(after)
	return oldStart < oldEnd && (newStart > oldStart || newEnd < oldEnd)
}

// ordinals returns the range of a StatefulSet's pods. A count that is left out is one,
// which is what a server falls back to when its only owner stops writing it.
func ordinals(set *model.Object) (start, end int64) {
	start, _ = set.Root.Get("spec", "ordinals", "start").AsInt()
	replicas, _ := kinds.Replicas(set)
	return start, start + replicas
}

// madeAgainOn returns the clusters on which an agent deletes the object to apply the
// change. Argo CD then always does, and Flux if the server refuses the update.
func madeAgainOn(clusters, forcedByUnit model.ClusterSet, before, after *model.Object) model.ClusterSet {
	if mark.ForcedByArgoCD(after.Root) {
		return clusters
	}
	if !mark.ForcedByFlux(after.Root) {
		clusters = clusters.Intersect(forcedByUnit)
	}
	if len(clusters) == 0 || !mayBeRefused(before, after) {
		return nil
	}
	return clusters
}

// mayBeRefused counts any change to a custom resource's spec, since a webhook may decide.
func mayBeRefused(before, after *model.Object) bool {
	if apiserver.MayRefuseUpdate(after.Root, nil) {
		return len(apiserver.ValidateUpdate(apiserver.Update{Before: before.Root, After: after.Root}, nil)) > 0
	}
	return !before.Root.Get("spec").Equal(after.Root.Get("spec"))
}
