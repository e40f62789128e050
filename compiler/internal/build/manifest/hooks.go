package manifest

import (
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/kube/mark"
	"github.com/fleetc/fleetc/model"
)

// LeftOutHook reports, with a note, whether an object out of a chart is a hook that
// Helm would not create at an install or upgrade. An agent would create it at once,
// and so run a chart's tests, or its cleanup, on a live cluster.
func LeftOutHook(root *model.Value, diags *model.Diagnostics) bool {
	written := root.Get("metadata", "annotations", "helm.sh/hook")
	if hook, alone := mark.DeleteHook(root); alone && hook != written {
		diags.Notef(hook.Pos, "helm-hook", "%s is left out: it is a delete hook of Argo CD", model.NewObject(root).ID)
		return true
	}
	if !written.Is(model.String) {
		return false
	}
	var events []string
	for event := range strings.SplitSeq(strings.ToLower(written.Text), ",") {
		events = append(events, strings.TrimSpace(event))
	}
	if slices.ContainsFunc(events, deploys) && !slices.ContainsFunc(events, isUnknownEvent) {
		return false
	}
	id := model.NewObject(root).ID
	diags.Notef(written.Pos, "helm-hook", "%s is left out: it is a %s hook, which Helm would not run at an install or upgrade",
		id, strings.Join(events, ","))
	return true
}

func deploys(event string) bool {
	return slices.Contains([]string{"pre-install", "post-install", "pre-upgrade", "post-upgrade"}, event)
}

// isUnknownEvent is true of those for which Helm drops the whole hook, such as crd-install.
func isUnknownEvent(event string) bool {
	others := []string{"pre-delete", "post-delete", "pre-rollback", "post-rollback", "test", "test-success"}
	return !deploys(event) && !slices.Contains(others, event)
}
