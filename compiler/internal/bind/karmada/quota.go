package karmada

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/override"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

const quotaKind = "FederatedResourceQuota"

type quotaSpec struct {
	decode.Node
	Overall     map[string]*model.Value `field:"overall,required"`
	Assignments []assignment            `field:"staticAssignments"`
}

type assignment struct {
	decode.Node
	ClusterName string                  `field:"clusterName,required"`
	Hard        map[string]*model.Value `field:"hard,required"`
}

// bindQuota gives each cluster that a FederatedResourceQuota names its ResourceQuota.
// No filter and no override applies to that.
func (h *hub) bindQuota(o *model.Object, diags *model.Diagnostics) {
	spec, d := decode.Spec[quotaSpec](o, diags, "v1alpha1")
	limits := checkQuota(o, spec, d)
	if d.Failed() {
		h.result.Rejected = append(h.result.Rejected, o.ID)
		return
	}
	placement := &model.Placement{
		ID: o.ID, APIVersion: o.APIVersion(), Pos: o.Pos(), Dialect: model.Karmada, Summary: "Static assignments",
	}
	h.result.Placements = append(h.result.Placements, placement)
	if len(spec.Assignments) == 0 {
		d.Warnf(spec.At("overall"), "no-effect", "without staticAssignments, overall limits nothing")
		return
	}

	rules := &override.Policy{ID: o.ID, Scheduler: true}
	named := map[*model.Cluster]model.Pos{}
	for i, a := range spec.Assignments {
		cluster := h.in.Fleet.Cluster(d, a.At("clusterName"))
		if first, twice := named[cluster]; twice {
			d.Warnf(a.At("clusterName"), "no-effect", "only the first assignment to cluster %s is delivered",
				cluster.Name).
				See(first, "that is here")
		} else if cluster != nil {
			pos := a.At().Pos
			named[cluster] = pos
			step := override.SetField(pos, limits[i], "spec", "hard")
			rules.Add(&override.Rule{Pos: pos, Clusters: model.ClusterSet{cluster}, Steps: []*override.Step{step}})
		}
	}
	quota := resourceQuota(o)
	b := h.in.NewDecision(o.ID, placement, quota)
	b.Targets = model.NewClusterSet(slices.Collect(maps.Keys(named))...)
	b.Choice.Policy = decode.Fingerprint(spec)
	if len(b.Targets) > 0 {
		b.Choice.Chosen = []lock.Group{{Clusters: b.Targets}}
	}
	if !b.Previous.SameChoice(b.Choice) {
		b.Cause = "the clusters of its staticAssignments changed"
	}
	b.Strategy.TakeOver = bind.Abort
	b.Steps = []string{"Each cluster in staticAssignments gets a ResourceQuota, whatever its taints."}
	b.Verdict = func(c *model.Cluster) model.Verdict {
		if pos, assigned := named[c]; assigned {
			return model.Verdict{Outcome: model.Chosen, Reason: "it has an assignment", Pos: pos}
		}
		return model.Verdict{Outcome: model.Filtered, Reason: "it has no assignment"}
	}
	b.Items = []*override.Item{{
		Object: quota, Clusters: b.Targets, Stored: quota.Root, Finish: strip,
		Rounds: []override.Round{override.Always(rules)},
	}}
	h.result.Decisions = append(h.result.Decisions, b)
}

// resourceQuota returns what a federated quota delivers, as yet without limits.
func resourceQuota(federated *model.Object) *model.Object {
	metadata := federated.Root.Get("metadata")
	root := (&model.Value{Type: model.Map, Pos: federated.Pos()}).
		With(model.NewString("v1"), "apiVersion").
		With(model.NewString("ResourceQuota"), "kind").
		With(metadata.Get("name"), "metadata", "name").
		With(model.NewString(federated.Namespace), "metadata", "namespace")
	return model.NewObject(root)
}

// checkQuota refuses what a hub does, and returns each assignment's limits in canonical form.
func checkQuota(o *model.Object, spec *quotaSpec, d *decode.Decoder) (limits []*model.Value) {
	if len(o.Name) > validation.LabelValueMaxLength {
		d.Errorf(o.Root.Get("metadata", "name"), "invalid-value",
			"a quota's name has at most %d characters", validation.LabelValueMaxLength)
	}
	overall := spec.Value.Get("overall")
	assigned := map[string]*resource.Quantity{}
	for _, a := range spec.Assignments {
		if a.ClusterName != "" {
			d.Check(a.At("clusterName"), "the cluster's name", validation.IsDNS1123Subdomain(a.ClusterName))
		}
		hard := model.NewMap()
		for _, f := range a.Value.Get("hard").AsMap() {
			q := readLimit(f, d)
			hard = hard.With(&model.Value{Type: model.String, Text: q.String(), Pos: f.Value.Pos}, f.Key)
			if overall.Is(model.Map) && overall.Get(f.Key) == nil {
				d.Errorf(f.Value, "invalid-policy", "%s is assigned, and overall does not have it", f.Key)
			}
			if assigned[f.Key] == nil {
				assigned[f.Key] = &resource.Quantity{}
			}
			assigned[f.Key].Add(q)
		}
		limits = append(limits, hard)
	}
	for _, f := range overall.AsMap() {
		_, valid := decode.ParseQuantity(f.Value.Text)
		most := readLimit(f, d)
		if sum := assigned[f.Key]; valid && sum != nil && sum.Cmp(most) > 0 {
			d.Errorf(f.Value, "invalid-policy", "the assignments of %s add up to %s, which is more than %s", f.Key, sum,
				&most)
		}
	}
	return limits
}

// The resources without a domain that a ResourceQuota can limit.
var (
	measuredResources = strings.Fields(`cpu memory ephemeral-storage storage requests.cpu requests.memory
		requests.storage requests.ephemeral-storage limits.cpu limits.memory limits.ephemeral-storage`)
	countedResources = strings.Fields(`pods services replicationcontrollers resourcequotas secrets configmaps
		persistentvolumeclaims services.nodeports services.loadbalancers`)
)

// readLimit checks one entry as an API server would in a ResourceQuota.
func readLimit(f model.Field, d *decode.Decoder) resource.Quantity {
	name := f.Key
	q := d.Quantity(f.Value)
	d.Check(f.Value, "the resource name "+name, validation.IsQualifiedName(name))
	hasDomain := strings.Contains(name, "/")
	hugePages := strings.HasPrefix(strings.TrimPrefix(name, "requests."), "hugepages-")
	extended := hasDomain && !strings.Contains(name, "kubernetes.io/") && !strings.HasPrefix(name, "requests.")
	counted := slices.Contains(countedResources, name)
	standard := hugePages || counted || slices.Contains(measuredResources, name)
	switch {
	case !hasDomain && !standard:
		d.Errorf(f.Value, "invalid-value", "a quota cannot limit %q", name).
			Hint = words.Suggest(name, slices.Concat(measuredResources, countedResources))
	case q.Sign() < 0:
		d.Errorf(f.Value, "invalid-value", "the limit of %s is negative", name)
	case (counted || extended) && q.MilliValue()%1000 != 0:
		d.Errorf(f.Value, "invalid-value", "the limit of %s must be a whole number", name)
	}
	return q
}
