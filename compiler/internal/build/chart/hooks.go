package chart

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/internal/kube/mark"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

const (
	hookAnnotation   = "helm.sh/hook"
	checksumVariable = "FLEETC_HOOK_CHECKSUM"
)

var (
	installEvents = []string{"pre-install", "post-install"}
	upgradeEvents = []string{"pre-upgrade", "post-upgrade"}
	removalEvents = []string{"pre-delete", "post-delete", "pre-rollback", "post-rollback"}
	knownEvents   = slices.Concat(installEvents, upgradeEvents, removalEvents, []string{"test", "test-success"})
)

// A hook is the events at which Helm makes an object. It is nil for one that is no hook.
type hook []string

func hookOf(root *model.Value) (h hook) {
	if written := root.Get("metadata", "annotations", hookAnnotation); written.Is(model.String) {
		for event := range strings.SplitSeq(strings.ToLower(written.Text), ",") {
			h = append(h, strings.TrimSpace(event))
		}
	}
	return h
}

func (h hook) runsAt(events []string) bool {
	return slices.ContainsFunc(h, func(event string) bool { return slices.Contains(events, event) })
}

// isDelivered reports whether this is a hook that Helm makes at an install or upgrade. An
// agent would make any other at once, and so run a chart's tests, or its cleanup, on a live cluster.
func (h hook) isDelivered() bool {
	return h.unknown() < 0 && (h.runsAt(installEvents) || h.runsAt(upgradeEvents))
}

// unknown returns the index of an event that Helm does not know, such as crd-install, or -1.
// Helm drops the whole hook for it.
func (h hook) unknown() int {
	return slices.IndexFunc(h, func(event string) bool { return !slices.Contains(knownEvents, event) })
}

// noteLeftOut speaks of a hook that is not delivered. It passes over a test, which no
// release of Helm's runs either.
func (h hook) noteLeftOut(root *model.Value, diags *model.Diagnostics) {
	at := root.Get("metadata", "annotations", hookAnnotation).Pos
	id := model.NewObject(root).ID
	if i := h.unknown(); i >= 0 {
		d := diags.Notef(at, "helm-hook", "%s is left out, as by Helm, which knows no hook %q", id, h[i])
		if meant := words.Nearest(h[i], knownEvents); meant != "" && h[i] != "crd-install" {
			d.Severity = model.Warning
			d.Hintf("did you mean %q?", meant)
		}
	} else if h.runsAt(removalEvents) {
		diags.Notef(at, "helm-hook", "%s is left out: it is a %s hook, which Helm would not run at an install or upgrade", id, strings.Join(h, ","))
	}
}

// lasting ranks objects that share a name, by which of them a cluster has in the end.
func (h hook) lasting() int {
	switch {
	case h == nil:
		return 3
	case !h.isDelivered():
		return 0
	case h.runsAt(upgradeEvents):
		return 2
	}
	return 1
}

// runs reports whether an object does its work once, when it is made.
func runs(id model.ID) bool { return id.Is("batch", "Job") || id.Is("", "Pod") }

// renamed returns a hook under a name of its own. Helm runs two of one name in turn,
// and an agent has them at the same time.
func (h hook) renamed(root *model.Value) *model.Value {
	name := *root.Get("metadata", "name")
	suffix := "-" + h[0]
	name.Text = name.Text[:min(len(name.Text), validation.DNS1123LabelMaxLength-len(suffix))] + suffix
	return root.With(&name, "metadata", "name")
}

// holdsData lists the kinds that are never to be deleted in order to be made again.
var holdsData = []string{"CustomResourceDefinition", "Namespace", "PersistentVolume", "PersistentVolumeClaim", "StatefulSet"}

// marked returns a hook as Flux needs it, which knows nothing of hooks. Argo CD runs it as
// one of its own, and heeds none of the marks.
func (h hook) marked(root *model.Value) *model.Value {
	id := model.NewObject(root).ID
	if runs(id) {
		root = h.withoutDeleteEvents(root)
		root = root.Without("spec", "ttlSecondsAfterFinished") // Flux would make it again once it is gone
	}
	switch {
	case !h.runsAt(upgradeEvents):
		return mark.Once(root)
	case slices.Contains(holdsData, id.Kind):
		return root
	case runs(id):
		return mark.Remake(withChecksum(root))
	}
	return mark.Remake(root)
}

// withoutDeleteEvents keeps Argo CD from running a hook when a cluster is forgotten, or an
// Application is replaced.
func (h hook) withoutDeleteEvents(root *model.Value) *model.Value {
	rest := slices.DeleteFunc(slices.Clone(h), func(event string) bool { return strings.HasSuffix(event, "-delete") })
	if len(rest) == len(h) {
		return root
	}
	events := *root.Get("metadata", "annotations", hookAnnotation)
	events.Text = strings.Join(rest, ",")
	return root.With(&events, "metadata", "annotations", hookAnnotation)
}

// withChecksum puts the sum of a Job or Pod where that cannot be updated, so that any
// change has it made again.
func withChecksum(root *model.Value) *model.Value {
	sum := sha256.Sum256(root.AppendJSON(nil))
	checksum := model.NewString(hex.EncodeToString(sum[:]))
	if root.Get("spec", "template") != nil {
		return root.With(checksum, "spec", "template", "metadata", "annotations", "fleetc.dev/hook-checksum")
	}
	containers := slices.Clone(root.Get("spec", "containers").AsList())
	if len(containers) == 0 {
		return root
	}
	variable := model.NewMap(
		model.Field{Key: "name", Value: model.NewString(checksumVariable)},
		model.Field{Key: "value", Value: checksum},
	)
	variables := append(slices.Clip(containers[0].Get("env").AsList()), variable)
	containers[0] = containers[0].With(model.NewList(variables...), "env")
	return root.With(model.NewList(containers...), "spec", "containers")
}
