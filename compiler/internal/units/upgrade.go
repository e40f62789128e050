package units

import (
	"cmp"
	"fmt"

	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/agent"
)

const (
	fluxSteps = `With Flux, on each cluster, with its CONTEXT and NAME (the deletions leave the workloads running):
  kubectl --context CONTEXT -n flux-system delete kustomization,gitrepository,ocirepository %[1]s --ignore-not-found
  kubectl --context CONTEXT -n flux-system delete kustomization -l kustomize.toolkit.fluxcd.io/name=%[1]s
  fleetc bootstrap flux --cluster NAME | kubectl --context CONTEXT apply -f -
Give bootstrap the flags that it had before, such as --secret or --oci. After --name shop, delete shop-units.`

	argoCDSteps = `With Argo CD, in its own CONTEXT:
  fleetc bootstrap argocd | kubectl --context CONTEXT apply -f -
Give bootstrap the flags that it had before, such as --project, --name or --oci.`

	fluxRenameSteps = `With Flux, once this is published (the deletions leave the workloads running):
  kubectl --context %[1]s -n flux-system delete kustomization,gitrepository,ocirepository %[2]s --ignore-not-found
  kubectl --context %[1]s -n flux-system delete kustomization,configmap -l kustomize.toolkit.fluxcd.io/name=%[2]s
  fleetc bootstrap flux --cluster %[3]s | kubectl --context %[1]s apply -f -
Give bootstrap the flags that it had before, such as --secret or --oci. With --name, that name replaces fleet in the deletions.`
)

// StopMigration reports an output whose units/ this render would replace, unless that
// is acknowledged. It returns the error, or nil.
func StopMigration(in *read.Inputs, acknowledged bool, diags *model.Diagnostics) *model.Diagnostic {
	if in.Previous.Tree.Units == nil {
		return nil
	}
	const what = "the output moves from units/ to clusters/, so each cluster must be bootstrapped again"
	const late = "Until then a cluster stays as it is, and what you remove meanwhile is never pruned there."
	pos := in.Previous.Pos(model.UnitsDir)
	steps := forAgent(in.Sources.Config, fmt.Sprintf(fluxSteps, agent.Fleet+"-units"), argoCDSteps)
	if acknowledged {
		diags.Notef(pos, "layout-migration", what).Hintf("once this is published, take these steps.\n%s\n%s", steps, late)
		return nil
	}
	return diags.Errorf(pos, "layout-migration", what).
		Hintf("pass --migrate, or set migrate: true in fleetc.yaml; publish, and then take these steps.\n%s\n%s", steps, late)
}

// StepsToRename says how a running cluster comes to sync the folder of its new name.
func StepsToRename(config model.Config, c *model.Cluster) string {
	context := cmp.Or(config.Contexts[c.Name], c.Context, c.Name)
	flux := fmt.Sprintf(fluxRenameSteps, context, agent.FluxRoot(agent.Fleet, c.Formerly), c.Name)
	argoCD := fmt.Sprintf("With Argo CD, once this is published, register the cluster as %s.", c.Name)
	return "point the cluster at its new folder, and then take formerly out.\n" + forAgent(config, flux, argoCD)
}

func forAgent(config model.Config, flux, argoCD string) string {
	switch config.Agent {
	case agent.Flux:
		return flux
	case agent.ArgoCD:
		return argoCD
	default:
		return flux + "\n" + argoCD
	}
}
