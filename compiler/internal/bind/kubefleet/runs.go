package kubefleet

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

type strategySpec struct {
	Stages []stageSpec `field:"stages,required" max:"31"`
}

type stageSpec struct {
	decode.Node
	Name           string                  `field:"name,required"`
	LabelSelector  *schedule.LabelSelector `field:"labelSelector"`
	SortingLabel   string                  `field:"sortingLabelKey"`
	MaxConcurrency *model.Value            `field:"maxConcurrency"`
	Before         []stageTask             `field:"beforeStageTasks" max:"1"`
	After          []stageTask             `field:"afterStageTasks" max:"2"`
}

type stageTask struct {
	decode.Node
	Type     string `field:"type,required" oneof:"Approval TimedWait"`
	WaitTime string `field:"waitTime"`
}

type runSpec struct {
	decode.Node
	PlacementName string `field:"placementName,required"`
	StrategyName  string `field:"stagedRolloutStrategyName,required"`
	SnapshotIndex string `field:"resourceSnapshotIndex"`
	State         string `field:"state" oneof:"Initialize Run Stop" default:"Initialize"`
}

type approvalSpec struct {
	decode.Node
	Run   string `field:"parentStageRollout,required"`
	Stage string `field:"targetStage,required"`
}

// A scopedName tells a cluster-scoped object, with no namespace, from its twin.
type scopedName struct{ namespace, name string }

// stagedVersions returns those of a run, a strategy or an approval. The namespaced kinds came later.
func stagedVersions(o *model.Object) []string {
	if o.Namespace == "" {
		return []string{"v1alpha1", "v1beta1", "v1"}
	}
	return []string{"v1beta1", "v1"}
}

// readRuns returns the staged update runs by placement.
func readRuns(in *bind.Input, docs documents, diags *model.Diagnostics) map[model.ID][]*bind.Run {
	strategies := map[scopedName][]bind.Stage{}
	for _, o := range docs.strategies {
		if stages, ok := readStrategy(in.Fleet, o, diags); ok {
			strategies[scopedName{o.Namespace, o.Name}] = stages
		}
	}
	approved := readApprovals(docs, diags)
	runs := map[model.ID][]*bind.Run{}
	for _, o := range docs.runs {
		spec, d := decode.Spec[runSpec](o, diags, stagedVersions(o)...)
		run := &bind.Run{
			ID: o.ID, Pos: o.Pos(), State: spec.State, Fields: spec.Value,
			Strategy: spec.StrategyName, Stages: strategies[scopedName{o.Namespace, spec.StrategyName}],
			Approval: func(when, stage string) (bool, string, string) {
				name := o.Name + "-" + when + "-" + stage
				return approved[scopedName{o.Namespace, name}], name, approvalDocument(o, name, stage)
			},
		}
		if len(o.Name) > maxName {
			d.Errorf(o.Root.Get("metadata", "name"), "invalid-value", "a run's name has at most %d characters", maxName)
		}
		if spec.SnapshotIndex != "" {
			index, err := strconv.ParseInt(spec.SnapshotIndex, 10, 32)
			run.Snapshot = &index
			if err != nil || index < 0 {
				d.Errorf(spec.At("resourceSnapshotIndex"), "invalid-value",
					"resourceSnapshotIndex must hold a whole number from 0 up")
			}
		}
		placement, exists := docs.named(o.Namespace, spec.PlacementName)
		if !d.Failed() && !exists {
			d.Errorf(spec.At("placementName"), "invalid-run", "there is no %s", placement).
				Hint = docs.names.Suggest(spec.PlacementName)
		}
		if !d.Failed() {
			runs[placement] = append(runs[placement], run)
		}
	}
	return runs
}

var stageName = regexp.MustCompile(`^[a-z0-9]{1,63}$`)

func readStrategy(fleet *schedule.Fleet, o *model.Object, diags *model.Diagnostics) (stages []bind.Stage, ok bool) {
	spec, d := decode.Spec[strategySpec](o, diags, stagedVersions(o)...)
	stages = []bind.Stage{}
	for _, s := range spec.Stages {
		if s.Name == "" {
			continue
		}
		stage := bind.Stage{
			Pos: s.Value.Pos, Name: s.Name, SortingLabel: s.SortingLabel,
			MaxConcurrency: readAmount(d, s.MaxConcurrency, 1, bind.Amount{N: 1}),
		}
		if !stageName.MatchString(s.Name) {
			d.Errorf(s.At("name"), "invalid-value",
				"a stage's name is at most %d lower-case letters and digits, with no dash", maxName)
		} else if slices.ContainsFunc(stages, func(earlier bind.Stage) bool { return earlier.Name == s.Name }) {
			d.Warnf(s.At("name"), "duplicate-stage", "two stages are named %s, so one approval would serve both",
				s.Name)
		}
		if parseSelector(d, fleet, s.LabelSelector) != nil {
			stage.Selector = s.LabelSelector.Value
		} else {
			d.Warnf(s.At(), "no-match", "a stage without a labelSelector matches no cluster").
				Hintf("write labelSelector: {} to match all")
		}
		readTasks(d, s, &stage)
		stages = append(stages, stage)
	}
	return stages, !d.Failed()
}

var waitTime = regexp.MustCompile(`^([0-9]+(\.[0-9]+)?[smh])+$`)

func readTasks(d *decode.Decoder, s stageSpec, stage *bind.Stage) {
	for i, task := range slices.Concat(s.Before, s.After) {
		before := i < len(s.Before)
		wait, err := time.ParseDuration(task.WaitTime)
		switch {
		case task.Type == "Approval" && task.Has("waitTime"):
			d.Errorf(task.At("waitTime"), "invalid-policy", "an Approval takes no waitTime")
		case task.Type == "Approval" && before:
			stage.ApproveBefore = true
		case task.Type == "Approval" && !stage.ApproveAfter:
			stage.ApproveAfter = true
		case task.Type != "Approval" && task.Type != "TimedWait":
		case before:
			d.Errorf(task.At("type"), "invalid-policy", "only an Approval can come before a stage")
		case task.Type == "Approval" || stage.Wait > 0:
			d.Errorf(task.At("type"), "invalid-policy", "a stage takes at most one %s", task.Type)
		case err != nil || wait <= 0 || !waitTime.MatchString(task.WaitTime):
			d.Errorf(task.At("waitTime"), "invalid-value",
				"a TimedWait needs a waitTime above zero, such as 90s, 10m or 1h30m")
		default:
			stage.Wait = wait
		}
	}
}

func readApprovals(docs documents, diags *model.Diagnostics) map[scopedName]bool {
	approved := map[scopedName]bool{}
	for _, o := range docs.approvals {
		spec, d := decode.Spec[approvalSpec](o, diags, stagedVersions(o)...)
		var conditions decode.Conditions
		decode.Into(d, o.Root.Get("status", "conditions"), &conditions)
		before := spec.Run + "-before-" + spec.Stage
		after := spec.Run + "-after-" + spec.Stage
		isRun := func(run *model.Object) bool { return run.Namespace == o.Namespace && run.Name == spec.Run }
		switch {
		case d.Failed():
		case o.Name != before && o.Name != after:
			d.Errorf(o.Root.Get("metadata", "name"), "invalid-run",
				"an approval for this run and stage is named %s or %s", before, after)
		case !slices.ContainsFunc(docs.runs, isRun):
			d.Warnf(spec.At("parentStageRollout"), "no-match", "there is no run %s", spec.Run)
		case conditions.Status("Approved") != "True":
			d.Notef(o.Root, "ignored-object",
				`%s approves nothing until its status has the condition Approved, with status "True"`, o.ID)
		default:
			approved[scopedName{o.Namespace, o.Name}] = true
		}
	}
	return approved
}

func approvalDocument(run *model.Object, name, stage string) string {
	text := model.NewString
	kind := strings.TrimSuffix(run.Kind, "StagedUpdateRun") + "ApprovalRequest"
	condition := model.NewMap().With(text("Approved"), "type").With(text("True"), "status")
	root := model.NewMap().
		With(text(run.APIVersion()), "apiVersion").
		With(text(kind), "kind").
		With(text(name), "metadata", "name").
		With(text(run.Name), "spec", "parentStageRollout").
		With(text(stage), "spec", "targetStage").
		With(model.NewList(condition), "status", "conditions")
	if run.Namespace != "" {
		root = root.With(text(run.Namespace), "metadata", "namespace")
	}
	return string(yaml.Append(nil, root))
}
