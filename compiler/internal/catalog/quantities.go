package catalog

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetc/fleetc/compiler/internal/kube/apiserver"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// keepExponents quotes a container's requests and limits that are written like
// 1e9. As a plain number the amount would be the same, but a server would store
// it as 1G, and quantities are compared by their spelling.
func keepExponents(id model.ID, root *model.Value) *model.Value {
	podSpec := apiserver.PodSpecPath(id.Group, id.Kind)
	if podSpec == nil {
		return root
	}
	for _, list := range [...]string{"initContainers", "containers"} {
		containers := root.Get(podSpec...).Get(list)
		for i, container := range containers.AsList() {
			if quoted := quoteExponents(container); quoted != container {
				containers = new(*containers)
				containers.Items = slices.Clone(containers.Items)
				containers.Items[i] = quoted
				root = root.With(containers, append(slices.Clone(podSpec), list)...)
			}
		}
	}
	return root
}

func quoteExponents(container *model.Value) *model.Value {
	for _, which := range [...]string{"requests", "limits"} {
		for _, f := range container.Get("resources", which).AsMap() {
			if !f.Value.Exponent {
				continue
			}
			if q, ok := decode.ParseQuantity(f.Value.Text); ok {
				spelled := resource.NewDecimalQuantity(*q.AsDec(), resource.DecimalExponent).String()
				container = container.With(&model.Value{Type: model.String, Pos: f.Value.Pos, Text: spelled}, "resources", which, f.Key)
			}
		}
	}
	return container
}
