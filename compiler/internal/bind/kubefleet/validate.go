package kubefleet

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/bind/hubs"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

const maxName = 63

// refuse reports what the hub's webhook refuses. That is not called for a
// ResourcePlacement, which therefore gets away with it.
func (p *placement) refuse(at *model.Value, format string, args ...any) {
	if p.placement.Namespace == "" {
		p.d.Errorf(at, "invalid-policy", format, args...)
		return
	}
	const unchecked = "; a hub would refuse that in a ClusterResourcePlacement, and does not check a ResourcePlacement"
	p.d.Warnf(at, "unchecked-policy", format+unchecked, args...)
}

func (p *placement) validate(o *model.Object) {
	if len(p.placement.Name) > maxName {
		p.refuse(o.Root.Get("metadata", "name"), "a placement's name has at most %d characters", maxName)
	}
	if strings.Contains(p.placement.Name, ".") {
		p.d.Warnf(o.Root.Get("metadata", "name"), "hub-differs",
			"a hub never schedules a placement with a dot in its name, and fleetc does").
			Hintf("if it lay dormant on a hub, check that its objects are meant to be delivered")
	}
	p.validateSelectors()
	p.validatePolicy()
	p.readStrategy(o.Version)
	for _, key := range []string{"revisionHistoryLimit", "statusReportingScope"} {
		if p.spec.Has(key) {
			p.d.Notef(p.spec.At(key), "ignored-field", "%s has no effect without a hub", key)
		}
	}
}

func (p *placement) validatePolicy() {
	p.validateType()
	p.validateAffinity()
	p.validateTolerations()
	for _, s := range p.spec.Policy.Spread {
		if s.TopologyKey != "" {
			p.in.Fleet.WarnUnlabelled(p.d, s.At("topologyKey"))
		} else if s.Value.Get("topologyKey").Is(model.String) {
			p.d.Warnf(s.At("topologyKey"), "no-effect", "with an empty topologyKey, the constraint spreads nothing")
		}
	}
}

func (p *placement) validateSelectors() {
	namespaces := 0
	for _, s := range p.spec.ResourceSelectors {
		if s.isNamespace() {
			namespaces++
		}
	}
	for _, s := range p.spec.ResourceSelectors {
		namesTheOnlyOne := s.Name != "" && s.LabelSelector == nil && namespaces <= 1
		switch {
		case s.SelectionScope == withSelectors && s.isNamespace() && !namesTheOnlyOne:
			p.d.Errorf(s.At(), "invalid-policy",
				"a %s selector needs a name, takes no labelSelector, and must be the only Namespace selector",
				withSelectors)
		case s.Name != "" && s.LabelSelector != nil:
			p.refuse(s.At("labelSelector"), "name and labelSelector exclude each other")
		}
		parseSelector(p.d, p.in.Fleet, s.LabelSelector)
	}
	if p.spec.StatusReportingScope == "NamespaceAccessible" && p.placement.Namespace == "" && namespaces != 1 {
		p.d.Errorf(p.spec.At("statusReportingScope"), "invalid-policy",
			"NamespaceAccessible needs exactly one Namespace selector")
	}
}

func parseSelector(d *decode.Decoder, fleet *schedule.Fleet, written *schedule.LabelSelector) *schedule.Selector {
	s := fleet.Parse(written)
	if s != nil && s.Malformed != "" {
		d.Errorf(written.At(), "invalid-value", "the label selector is not valid: %s", s.Malformed).Hint = s.Hint
	}
	return s
}

// parseClusterSelector also warns if no cluster matches.
func parseClusterSelector(
	d *decode.Decoder, fleet *schedule.Fleet, written *schedule.LabelSelector,
) *schedule.Selector {
	s := parseSelector(d, fleet, written)
	if s != nil && s.Malformed == "" {
		fleet.WarnUnmatched(d, written.At(), s)
	}
	return s
}

func (p *placement) validateType() {
	policy := p.spec.Policy
	forbid := func(given bool, at *model.Value, what string) {
		if given {
			p.refuse(at, "%s takes no %s", policy.Type, what)
		}
	}
	if !slices.Contains([]string{pickAll, pickN, pickFixed}, policy.Type) {
		return
	}
	forbid(policy.Type != pickFixed && len(policy.ClusterNames) > 0, policy.At("clusterNames"), "clusterNames")
	forbid(policy.Type != pickN && policy.NumberOfClusters != nil, policy.At("numberOfClusters"), "numberOfClusters")
	forbid(policy.Type != pickN && len(policy.Spread) > 0, policy.At("topologySpreadConstraints"),
		"topologySpreadConstraints")
	switch affinity := policy.Affinity.Cluster; policy.Type {
	case pickAll:
		forbid(len(affinity.Preferred) > 0, affinity.At("preferredDuringSchedulingIgnoredDuringExecution"),
			"preferences")
	case pickN:
		if policy.NumberOfClusters == nil {
			p.d.Errorf(policy.At("placementType"), "missing-field", "PickN needs numberOfClusters")
		}
	case pickFixed:
		forbid(policy.Has("affinity"), policy.At("affinity"), "affinity")
		forbid(len(policy.Tolerations) > 0, policy.At("tolerations"), "tolerations")
		p.validateClusterNames()
	}
}

func (p *placement) validateClusterNames() {
	policy := p.spec.Policy
	for i, name := range policy.ClusterNames {
		at := policy.At("clusterNames").Items[i]
		isDNSName := len(name) <= maxName && len(validation.IsDNS1123Subdomain(name)) == 0
		switch {
		case slices.Contains(policy.ClusterNames[:i], name):
			p.refuse(at, "cluster %s is named twice", name)
		case strings.Contains(name, " "):
			p.d.Errorf(at, "invalid-value", "%q is not a cluster's name", name).
				Hintf("start each name with its own dash: without one, lines are joined")
		case at.Is(model.String) && !isDNSName:
			p.refuse(at, "%q is not a DNS name of at most %d characters", name, maxName)
		}
	}
}

func (p *placement) validateAffinity() {
	affinity := &p.spec.Policy.Affinity.Cluster
	if p.placement.Group == group { // an app meets no hub
		affinity.Required.warnOfMissingTerms(p.d)
	}
	for i := range affinity.Required.Terms {
		t := &affinity.Required.Terms[i]
		t.labels = parseClusterSelector(p.d, p.in.Fleet, t.LabelSelector)
		if t.PropertySorter != nil {
			p.refuse(t.At("propertySorter"), "a required term takes no propertySorter")
		}
		for _, test := range t.PropertySelector.Expressions {
			p.validateProperty(test.At("name"), test.Name)
			if len(test.Values) != 1 {
				p.refuse(test.At("values"), "a property test takes exactly one value")
			} else if _, ok := decode.ParseQuantity(test.Values[0]); !ok &&
				test.At("values").Items[0].Is(model.String) {
				p.refuse(test.At("values").Items[0], "%q is not a quantity", test.Values[0])
			}
		}
	}
	for i := range affinity.Preferred {
		t := &affinity.Preferred[i].Term
		t.labels = parseClusterSelector(p.d, p.in.Fleet, t.LabelSelector)
		if t.Has("propertySelector") {
			p.refuse(t.At("propertySelector"), "a preference takes no propertySelector")
		}
		if sorter := t.PropertySorter; sorter != nil {
			p.validateProperty(sorter.At("name"), sorter.Name)
		}
	}
}

func (s *clusterSelector) warnOfMissingTerms(d *decode.Decoder) {
	if s.Value.Is(model.Map) && !s.Has("clusterSelectorTerms") && !d.Failed() {
		hubs.WarnRefused(d, s.At(), "clusterSelectorTerms is required").
			Hintf("write clusterSelectorTerms: [] to match all")
	}
}

func (p *placement) validateProperty(at *model.Value, name string) {
	if name == "" {
		return
	}
	if rest, isResource := strings.CutPrefix(name, resourcePrefix); isResource {
		if strings.Contains(rest, "/") && p.placement.Group == group && p.placement.Namespace == "" {
			hubs.WarnRefused(p.d, at, "a resource's name may have no slash")
		}
		which, _, _ := strings.Cut(rest, "-")
		if which == rest || !slices.Contains([]string{"total", "allocatable", "available"}, which) {
			p.refuse(at, "a property under %s goes on with total-, allocatable- or available-", resourcePrefix)
			return
		}
	}
	for i, segment := range strings.Split(name, "/") {
		isPrefix := i == 0 && len(validation.IsDNS1123Subdomain(segment)) == 0
		if !isPrefix && len(validation.IsQualifiedName(segment)) > 0 {
			p.refuse(at, "%q is not a property's name", name)
			return
		}
	}
	p.warnOfUnreported(at, name)
}

func (p *placement) validateTolerations() {
	tolerations := p.spec.Policy.Tolerations
	for i, t := range tolerations {
		switch {
		case t.Operator == "Exists" && t.Value != "":
			p.refuse(t.At("value"), "a toleration with the operator Exists takes no value")
		case t.Operator == "Equal" && t.Key == "":
			p.refuse(t.At(), "a toleration with the operator Equal needs a key")
		case t.Key != "" && len(validation.IsQualifiedName(t.Key)) > 0:
			p.refuse(t.At("key"), "%q is not a taint's key", t.Key)
		case len(validation.IsValidLabelValue(t.Value)) > 0:
			p.refuse(t.At("value"), "%q is not a taint's value", t.Value)
		case slices.ContainsFunc(tolerations[:i], func(earlier toleration) bool { return earlier.read() == t.read() }):
			p.refuse(t.At(), "this toleration is listed twice")
		}
	}
}

func (t toleration) read() schedule.Toleration {
	return schedule.Toleration{Key: t.Key, Value: t.Value, Effect: t.Effect, AnyValue: t.Operator == "Exists"}
}

func (p *placement) readStrategy(version string) {
	s := p.spec.Strategy
	apply := s.Apply
	for _, key := range []string{"deleteStrategy", "reportBackStrategy"} {
		if version == "v1" && s.Has(key) {
			p.d.Errorf(s.At(key), "unknown-field", "%s does not exist in v1", key).
				Hintf("use the apiVersion %s/v1beta1", group)
		}
	}
	if s.ReportBack.Type == "Mirror" {
		p.d.Notef(s.At("reportBackStrategy"), "ignored-field", "reportBackStrategy has no effect without a hub")
	}
	switch {
	case apply.Has("serverSideApplyConfig") && apply.Type != "ServerSideApply":
		p.refuse(apply.At("serverSideApplyConfig"), "serverSideApplyConfig needs the type ServerSideApply")
	case apply.Has("type") && apply.Type != "ReportDiff" && !apply.ServerSideApply.Force:
		p.d.Notef(apply.At("type"), "ignored-field",
			"the sync agent decides how to apply: Flux applies on the server side, by force")
	}
	if apply.Comparison != "" && apply.ComparisonPlural != "" {
		p.d.Errorf(apply.At("comparisonOptions"), "conflicting-fields",
			"comparisonOptions is another spelling of comparisonOption, so give only one")
	}
	takeOvers := map[string]bind.TakeOver{"Always": bind.Always, "IfNoDiff": bind.IfNoDiff, "Never": bind.Never}
	p.strategy = bind.Strategy{
		TakeOver:       takeOvers[apply.WhenToTakeOver],
		CoOwn:          apply.AllowCoOwnership,
		IfNotDrifted:   apply.WhenToApply == "IfNotDrifted",
		External:       s.Type == "External",
		FullComparison: strings.EqualFold(apply.Comparison+apply.ComparisonPlural, "FullComparison"),
	}
	if rolling := s.RollingUpdate; !p.strategy.External {
		usual := bind.DefaultRolling(0)
		p.strategy.Rolling = &bind.Rolling{
			MaxUnavailable: readAmount(p.d, rolling.MaxUnavailable, 0, usual.MaxUnavailable),
			MaxSurge:       readAmount(p.d, rolling.MaxSurge, 0, usual.MaxSurge),
			Period:         time.Duration(rolling.PeriodSeconds) * time.Second,
		}
		if rolling.Has("maxUnavailable") || rolling.Has("maxSurge") {
			p.strategy.Rolling.Pos = s.Value.KeyPos("rollingUpdate")
		}
	} else if s.Has("rollingUpdate") {
		p.refuse(s.At("rollingUpdate"), "the strategy External takes no rollingUpdate")
	}
}

// readAmount reads a whole number or a percentage, neither below least.
func readAmount(d *decode.Decoder, v *model.Value, least int, fallback bind.Amount) bind.Amount {
	if v.Absent() {
		return fallback
	}
	digits, percent := strings.CutSuffix(v.Text, "%")
	n, err := strconv.ParseInt(digits, 10, 32)
	outOfRange := int(n) < least || (percent && n > 100)
	wrongType := percent != v.Is(model.String) // only a percentage is a string
	if err != nil || outOfRange || wrongType {
		d.Errorf(v, "invalid-value", "%s is neither a whole number from %d up nor a percentage from %[2]d%% to 100%%",
			v, least)
	}
	return bind.Amount{N: int(n), Percent: percent}
}
