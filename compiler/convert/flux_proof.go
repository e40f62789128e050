package convert

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/bind/hubs"
	"github.com/fleetc/fleetc/model"
)

// fluxToday returns what Flux builds for each cluster, less Flux itself.
func fluxToday(clusters []*fluxCluster) today {
	t := today{name: "what Flux builds", normal: withoutFluxLabels}
	type place struct {
		cluster string
		id      model.ID
	}
	appliers := map[place]*kustomization{}
	for _, c := range clusters {
		for _, k := range c.apps() {
			for _, o := range k.applies {
				if !c.staysOut(o) {
					t.add(c.name, o.ID, o.Root)
					appliers[place{c.name, o.ID}] = k
				}
			}
		}
	}
	t.cause = func(plan *model.Plan, m mismatch) string {
		if cause := namespaceCause(t, plan, m); cause != "" {
			return cause
		}
		switch k := appliers[place{m.cluster.Name, m.id}]; {
		case k == nil:
			return "Flux does not read its file, or gives it another name"
		case len(k.settings.Fields) > 0:
			return fmt.Sprintf("Flux merges the settings of %s into the kustomization of %s, and the one in %s/ applies them after it",
				k.ID, k.dir, importedDir)
		case k.substitutes:
			return "fleetc fills in its variables otherwise than Flux"
		default:
			return "fleetc reads " + k.dir + " otherwise than Flux"
		}
	}
	return t
}

// withoutFluxLabels takes off the labels that name the Kustomization that applied an object.
func withoutFluxLabels(root *model.Value) *model.Value {
	for _, label := range []string{fluxKustomize + "/name", fluxKustomize + "/namespace"} {
		root = hubs.Prune(root, "metadata", "labels", label)
	}
	return root
}

// namespaceCause explains an object that differs in having a namespace, or returns "".
func namespaceCause(t today, plan *model.Plan, m mismatch) string {
	bare := m.id
	bare.Namespace = ""
	twin := func(o *model.Output) bool {
		sameName := o.Is(m.id.Group, m.id.Kind) && o.Name == m.id.Name
		otherScope := (o.Namespace == "") != (m.id.Namespace == "")
		return sameName && otherScope && o.Clusters.Has(m.cluster)
	}
	switch {
	case m.had == nil && m.id != bare && t.objects[m.cluster.Name][bare] != nil:
		return "it names no namespace, so fleetc puts it into " + m.id.Namespace
	case m.gets == nil && slices.ContainsFunc(plan.Outputs, twin):
		return "fleetc gives it a namespace if its kind has one, and otherwise none"
	}
	return ""
}

func fluxSteps(clusters []*fluxCluster) []string {
	root := clusters[0].all[0]
	byNamespace := map[string][]string{}
	decryption := ""
	for _, c := range clusters {
		for _, k := range c.all {
			if c.carried(k.ID) && k.parent != nil && !slices.Contains(byNamespace[k.Namespace], k.Name) {
				byNamespace[k.Namespace] = append(byNamespace[k.Namespace], k.Name)
			}
			if secret := k.spec.Get("decryption", "secretRef", "name").AsString(); secret != "" && c.carried(k.ID) {
				decryption = " --sops-secret " + shellWord(secret)
			}
		}
	}
	commands := func(verb string) (lines string) {
		for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
			var names []string
			for _, name := range byNamespace[namespace] {
				names = append(names, shellWord(name))
			}
			lines += "\n" + verb + " -n " + shellWord(namespace) + " " + strings.Join(names, " ")
		}
		return lines
	}
	const suspend = "flux --context NAME suspend kustomization"
	return []string{
		publishStep,
		"On one cluster at a time, suspend the old Kustomizations that it has, the root first. " +
			"A suspended one prunes nothing, even when it is deleted:\n" +
			suspend + " -n " + shellWord(root.Namespace) + " " + shellWord(root.Name) +
			commands(suspend),
		bootstrapStep(decryption),
		"When all its units are ready, delete the old Kustomizations, all but the root:" +
			commands(kubectl+" delete --ignore-not-found kustomizations."+fluxKustomize),
		"To have Flux go on managing itself, set the root's path to the cluster's " + fluxSystem + " folder, " +
			"in git and on the cluster, and resume it.",
	}
}
