package apiserver

import (
	"slices"

	"github.com/fleetc/fleetc/model"
)

// Apply returns live as a forced server-side apply of source would leave it, and
// whether the server would accept that. Both must be in their [Stored] form.
func Apply(source, live *model.Value, crd *model.Object) (merged *model.Value, valid bool) {
	merged = SchemaOf(source, crd).merge(source, live)
	switch kindOf(source) {
	case groupKind{"", "Service"}:
		merged = in("spec", tidyService, allocate)(merged)
	case groupKind{"apps", "DaemonSet"}:
		path := []string{"metadata", "annotations", templateGeneration}
		if generation := live.Get(path...); generation != nil {
			merged = merged.With(generation, path...)
		}
	}
	if merged.Equal(live) {
		return merged, true
	}
	// Two valid objects merge into an invalid one if each has chosen another of some alternatives.
	return merged, len(addedFaults(source, merged)) == 0 && len(immutable(live, merged)) == 0
}

func (s Schema) merge(source, live *model.Value) *model.Value {
	if !live.Is(source.Type) || s.Atomic(source) || source.Equal(live) {
		return source
	}
	if source.Is(model.List) {
		return model.NewList(s.mergeItems(source.Items, live.Items)...)
	}
	merged := live
	for _, f := range source.Fields {
		if old := live.Get(f.Key); !f.Value.Equal(old) {
			merged = merged.With(s.Field(f.Key).merge(f.Value, old), f.Key)
		}
	}
	return merged
}

// mergeItems keeps the source's order. Items that only live has stay in front of
// the shared item that they preceded.
func (s Schema) mergeItems(source, live []*model.Value) (merged []*model.Value) {
	matches := s.Match(source, live)
	shared := make([]bool, len(live))
	for _, match := range matches {
		if match >= 0 {
			shared[match] = true
		}
	}
	cursor := 0
	advance := func(to int) {
		for ; cursor < to; cursor++ {
			if !shared[cursor] {
				merged = append(merged, live[cursor])
			}
		}
	}
	for i, item := range source {
		next := slices.IndexFunc(matches[i:], func(match int) bool { return match >= 0 })
		if next >= 0 && matches[i+next] >= cursor {
			advance(matches[i+next])
		} else {
			advance(len(live))
		}
		if matches[i] >= 0 {
			item = s.Item().merge(item, live[matches[i]])
		}
		merged = append(merged, item)
	}
	advance(len(live))
	return merged
}

// tidyService drops what a Service's new type has no use for.
func tidyService(spec *model.Value) *model.Value {
	drop := func(keys ...string) {
		for _, key := range keys {
			spec = spec.Without(key)
		}
	}
	if is("type", "ExternalName")(spec) {
		drop("clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "internalTrafficPolicy")
	}
	if !is("type", "NodePort", "LoadBalancer")(spec) {
		spec = each("ports", func(port *model.Value) *model.Value { return port.Without("nodePort") })(spec)
		if spec.Get("externalIPs") == nil {
			drop("externalTrafficPolicy")
		}
	}
	if !is("type", "LoadBalancer")(spec) {
		drop("allocateLoadBalancerNodePorts", "loadBalancerClass", "healthCheckNodePort")
	}
	if !is("externalTrafficPolicy", "Local")(spec) {
		drop("healthCheckNodePort")
	}
	if is("sessionAffinity", "None")(spec) {
		drop("sessionAffinityConfig")
	}
	return spec
}

// allocate puts a placeholder wherever the server would have to pick a port.
func allocate(spec *model.Value) *model.Value {
	allocated := text("(allocated)")
	balancer := is("type", "LoadBalancer")
	nodePorts := func(spec *model.Value) bool {
		balancesOverNodes := balancer(spec) && spec.Get("allocateLoadBalancerNodePorts").AsBool()
		return is("type", "NodePort")(spec) || balancesOverNodes
	}
	return all(when(nodePorts, each("ports", set("nodePort", allocated))),
		when(balancer, when(is("externalTrafficPolicy", "Local"), set("healthCheckNodePort", allocated))))(spec)
}
