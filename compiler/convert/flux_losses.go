package convert

import (
	"cmp"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// lostSettings are the fields of a Kustomization that an app has no place for, and
// what follows from that.
var lostSettings = map[string]string{
	"serviceAccountName": "its unit is applied with Flux's own rights; confine the team with allow on the app",
	"suspend":            "its unit is applied at once, so the cluster catches up with the repository",
	"force":              "a change to an immutable field is an error, unless the object has the annotation " + fluxKustomize + "/force",
	"ignore":             "Flux corrects drift in those fields too",
}

func (c *fluxCluster) warnOfLostSettings(k *kustomization) {
	for key, outcome := range lostSettings {
		if v := k.spec.Get(key); !v.Absent() && !v.Equal(model.NewBool(false)) {
			c.diags.Warnf(k.at(key), "not-imported", "%s of %s is not carried over", key, k.ID).Hint = outcome
		}
	}
	if k.spec.Get("prune").Equal(model.NewBool(false)) {
		c.diags.Warnf(k.at("prune"), "not-imported", "%s does not prune, and its unit will", k.ID).
			Hintf("the guard asks before it removes a workload; to leave objects running, give the app\n" +
				"strategy: {deleteStrategy: {propagationPolicy: Abandon}}")
	}
}

// dependencies returns the Kustomizations that k names in dependsOn.
func dependencies(k *kustomization) (ids []model.ID) {
	for _, ref := range k.spec.Get("dependsOn").AsList() {
		id := k.ID
		id.Namespace = cmp.Or(ref.Get("namespace").AsString(), k.Namespace)
		id.Name = ref.Get("name").AsString()
		ids = append(ids, id)
	}
	return ids
}

// warnOfLostOrder warns of a dependency between an app and what stays Flux's.
func (c *fluxCluster) warnOfLostOrder(k *kustomization) {
	var across []string
	for _, id := range dependencies(k) {
		if c.carried(id) != c.carried(k.ID) {
			across = append(across, id.Name)
		}
	}
	switch {
	case len(across) == 0:
	case c.carried(k.ID):
		c.diags.Warnf(k.at("dependsOn"), "not-imported",
			"the app of %s will not wait for %s, which is not imported", k.ID, words.And(across))
	default:
		c.diags.Warnf(k.at("dependsOn"), "not-imported",
			"%s stays Flux's, and would wait for ever for %s once that is deleted", k.ID, words.And(across)).
			Hintf("name the unit's Kustomization in its place, or remove it")
	}
}
