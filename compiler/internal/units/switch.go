package units

import (
	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/model"
)

const stepsOn = `a running cluster stays as it is until you move it. Never give its old objects the new path.
With Flux, on each cluster, once this is published (these deletions leave the workloads running):
  1. kubectl delete kustomization,gitrepository,ocirepository fleet --ignore-not-found -n flux-system
  2. fleetc bootstrap flux --cluster NAME | kubectl apply -f -
With Argo CD:
  1. kubectl delete applicationset fleet -n argocd, and wait until its Applications are gone
  2. once this is published: fleetc bootstrap argocd | kubectl apply -f -
The new objects are named fleet-units. What is removed from the sources meanwhile is never pruned.`

const stepsOff = `a running cluster stays as it is until you move it. Never give its old objects the new path.
With Flux, on each cluster, once this is published (these deletions leave the workloads running):
  1. kubectl delete kustomization,gitrepository,ocirepository fleet-units --ignore-not-found -n flux-system
  2. kubectl delete kustomization -l kustomize.toolkit.fluxcd.io/name=fleet-units -n flux-system
  3. fleetc bootstrap flux --cluster NAME | kubectl apply -f -
With Argo CD:
  1. kubectl delete applicationset fleet-units -n argocd, and wait until its Applications are gone
  2. once this is published: fleetc bootstrap argocd | kubectl apply -f -
The new objects are named fleet. What is removed from the sources meanwhile is never pruned.`

// explainSwitch gives the safe steps if this render turns units on or off. It is
// a note, since under strict a warning would forbid the render that ends it.
func explainSwitch(in *read.Inputs, diags *model.Diagnostics) {
	config := in.Sources.Config
	before := in.Previous.Lock
	pos := config.Pos
	if key := config.Root.Get("units"); key != nil {
		pos = key.Pos
	}
	switch {
	case config.Units && in.Previous.Tree.ForeignUnits:
		diags.Errorf(pos, "foreign-units", "the output has a %s/ that fleetc did not write", model.UnitsDir).
			Hintf("move it away, or leave units off")
	case len(before.Folders) == 0 || config.Units == before.Units.Enabled:
	case config.Units:
		diags.Notef(pos, "units-switched", "units are turned on: units/ takes the place of clusters/").Hint = stepsOn
	default:
		diags.Notef(pos, "units-switched", "units are turned off: clusters/ takes the place of units/").Hint = stepsOff
	}
}
