package kubefleet

import (
	"path"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

type approvalSpec struct {
	decode.Node
	Run   string `field:"parentStageRollout,required"`
	Stage string `field:"targetStage,required"`
}

// contentAnnotation binds an ApprovalRequest to what its run delivers.
const contentAnnotation = "fleetc.dev/content"

// readApprovals returns the entries of approvedStages and the approved requests, by their run.
func readApprovals(in *bind.Input, docs documents, diags *model.Diagnostics) map[string][]bind.Approval {
	approvals := map[string][]bind.Approval{}
	for _, entry := range in.Sources.Config.ApprovedStages {
		approvals[entry.Run] = append(approvals[entry.Run], bind.Approval{StageApproval: entry})
	}
	for _, o := range docs.approvals {
		if approval, approves := readRequest(o, docs, diags); approves {
			approvals[approval.Run] = append(approvals[approval.Run], approval)
		}
	}
	return approvals
}

func readRequest(o *model.Object, docs documents, diags *model.Diagnostics) (approval bind.Approval, approves bool) {
	spec, d := decode.Spec[approvalSpec](o, diags, stagedVersions(o)...)
	var conditions decode.Conditions
	decode.Into(d, o.Root.Get("status", "conditions"), &conditions)
	approval.Document = o.ID
	approval.Run = path.Join(o.Namespace, spec.Run)
	approval.Content = o.Root.Get("metadata", "annotations", contentAnnotation).AsString()
	before := spec.Run + "-before-" + spec.Stage
	after := spec.Run + "-after-" + spec.Stage
	if o.Name == before {
		approval.Before = spec.Stage
	} else {
		approval.After = spec.Stage
	}
	isRun := func(run *model.Object) bool { return run.Namespace == o.Namespace && run.Name == spec.Run }
	_, isRelease := docs.named(o.Namespace, spec.Run)
	switch {
	case d.Failed():
	case o.Name != before && o.Name != after:
		d.Errorf(o.Root.Get("metadata", "name"), "invalid-run",
			"an approval for this run and stage is named %s or %s", before, after)
	case !slices.ContainsFunc(docs.runs, isRun) && !isRelease:
		d.Warnf(spec.At("parentStageRollout"), "no-match", "there is no run %s", spec.Run)
	case conditions.Status("Approved") != "True":
		d.Notef(o.Root, "ignored-object",
			`%s approves nothing until its status has the condition Approved, with status "True"`, o.ID)
	default:
		return approval, true
	}
	return approval, false
}

// request returns the ApprovalRequest that opens a gate of the run.
func request(run model.ID, apiVersion string, gate model.StageApproval) (name, document string) {
	stage := gate.After
	name = run.Name + "-after-" + stage
	if gate.Before != "" {
		stage = gate.Before
		name = run.Name + "-before-" + stage
	}
	text := model.NewString
	condition := model.NewMap().With(text("Approved"), "type").With(text("True"), "status")
	root := model.NewMap().
		With(text(apiVersion), "apiVersion").
		With(text("ClusterApprovalRequest"), "kind").
		With(text(name), "metadata", "name").
		With(text(gate.Content), "metadata", "annotations", contentAnnotation).
		With(text(run.Name), "spec", "parentStageRollout").
		With(text(stage), "spec", "targetStage").
		With(model.NewList(condition), "status", "conditions")
	if run.Namespace != "" {
		root = root.With(text("ApprovalRequest"), "kind").With(text(run.Namespace), "metadata", "namespace")
	}
	return name, string(yaml.Append(nil, root))
}
