package inventory

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// The taints by which Karmada keeps objects off a cluster that is not ready.
const (
	NotReadyTaint    = "cluster.karmada.io/not-ready"
	UnreachableTaint = "cluster.karmada.io/unreachable"
)

const maxKarmadaName = 48

type karmadaCluster struct {
	decode.Header
	Spec   karmadaSpec `field:"spec"`
	Status struct {
		Conditions     decode.Conditions `field:"conditions"`
		APIEnablements []struct {
			GroupVersion string `field:"groupVersion"`
			Resources    []struct {
				Name string `field:"name"`
				Kind string `field:"kind"`
			} `field:"resources"`
		} `field:"apiEnablements"`
		ResourceSummary *resourceSummary `field:"resourceSummary"`
		Version         *model.Value     `field:"kubernetesVersion"`
		NodeSummary     *model.Value     `field:"nodeSummary"`
		RemedyActions   *model.Value     `field:"remedyActions"`
	} `field:"status"`
}

type karmadaSpec struct {
	decode.Node
	Provider       string          `field:"provider"`
	Region         string          `field:"region"`
	Zone           string          `field:"zone"`
	Zones          []string        `field:"zones"`
	Taints         []taint         `field:"taints"`
	ResourceModels []resourceModel `field:"resourceModels"`

	// How the hub reaches the cluster.
	SyncMode     string       `field:"syncMode" oneof:"Push Pull"`
	ID           *model.Value `field:"id"`
	APIEndpoint  *model.Value `field:"apiEndpoint"`
	SecretRef    *model.Value `field:"secretRef"`
	Impersonator *model.Value `field:"impersonatorSecretRef"`
	SkipTLS      *model.Value `field:"insecureSkipTLSVerification"`
	ProxyURL     *model.Value `field:"proxyURL"`
	ProxyHeader  *model.Value `field:"proxyHeader"`
}

type resourceModel struct {
	Grade  int `field:"grade" min:"0"`
	Ranges []struct {
		Name string       `field:"name,required"`
		Min  *model.Value `field:"min,required"`
		Max  *model.Value `field:"max"`
	} `field:"ranges"`
}

type resourceSummary struct {
	Allocatable quantities `field:"allocatable"`
	Allocated   quantities `field:"allocated"`
	Allocating  quantities `field:"allocating"`
	Modelings   []struct {
		Grade int   `field:"grade" min:"0"`
		Count int32 `field:"count" min:"0"`
	} `field:"allocatableModelings"`
}

func readKarmadaCluster(d *decode.Decoder, o *model.Object, c *model.Cluster) {
	var cluster karmadaCluster
	if d.Version(o, "v1alpha1") {
		decode.Into(d, o.Root, &cluster)
	}
	if len(c.Name) > maxKarmadaName {
		d.Errorf(cluster.Metadata.Name, "invalid-value", "a Karmada cluster's name has at most %d characters",
			maxKarmadaName)
	}
	cluster.Spec.read(d, c)
	c.Readiness = readiness(cluster.Status.Conditions, "Ready")
	if len(cluster.Status.Conditions) > 0 {
		// The hub derives these from the condition, and so does the scheduler here.
		c.Taints = slices.DeleteFunc(c.Taints, func(t model.Taint) bool {
			return t.Effect == model.NoSchedule && (t.Key == NotReadyTaint || t.Key == UnreachableTaint)
		})
	}
	for _, group := range cluster.Status.APIEnablements {
		if c.APIs == nil {
			c.APIs = map[model.API]bool{}
		}
		for _, r := range group.Resources {
			c.APIs[model.API{APIVersion: group.GroupVersion, Kind: r.Kind}] = true
		}
	}
	if summary := cluster.Status.ResourceSummary; summary != nil {
		summary.read(d, c, cluster.Spec.ResourceModels)
	}
}

func (s karmadaSpec) read(d *decode.Decoder, c *model.Cluster) {
	c.Provider = s.Provider
	c.Region = s.Region
	c.Zones = s.Zones
	c.Taints = readTaints(d, s.Taints, model.NoSchedule, model.NoExecute)
	if s.Zone != "" && len(s.Zones) > 0 {
		d.Errorf(s.At("zone"), "conflicting-fields", "zone and zones exclude each other")
	} else if s.Zone != "" {
		c.Zones = []string{s.Zone}
	}
	places := []*model.Value{s.Value.Get("provider"), s.Value.Get("region"), s.Value.Get("zone")}
	for _, v := range append(places, s.Value.Get("zones").AsList()...) {
		if v.Is(model.String) {
			d.Check(v, v.String(), validation.IsValidLabelValue(v.Text))
		}
	}
}

func (s *resourceSummary) read(d *decode.Decoder, c *model.Cluster, models []resourceModel) {
	c.Allocatable = s.Allocatable.read(d)
	c.Capacity = c.Allocatable
	c.Available = subtract(c.Allocatable, s.Allocated.read(d), s.Allocating.read(d))
	if _, reported := c.Available["pods"]; !reported && c.Available != nil {
		c.Available["pods"] = resource.Quantity{} // to Karmada, that is no room
	}
	for _, modeling := range s.Modelings {
		least := gradeMinimum(d, models, modeling.Grade)
		c.Grades = append(c.Grades, model.Grade{Nodes: int64(modeling.Count), Min: least})
	}
}

// The least CPUs and GiB of each grade, unless a cluster has its own models.
var defaultGrades = [][2]int64{{0, 0}, {1, 4}, {2, 16}, {4, 32}, {8, 64}, {16, 128}, {32, 256}, {64, 512}, {128, 1024}}

func gradeMinimum(d *decode.Decoder, models []resourceModel, grade int) model.Resources {
	least := model.Resources{}
	if len(models) == 0 && grade < len(defaultGrades) {
		least["cpu"] = *resource.NewQuantity(defaultGrades[grade][0], resource.DecimalSI)
		least["memory"] = *resource.NewQuantity(defaultGrades[grade][1]<<30, resource.BinarySI)
	}
	for _, m := range models {
		for _, r := range m.Ranges {
			if m.Grade == grade && r.Min != nil {
				least[r.Name] = d.Quantity(r.Min)
			}
		}
	}
	return least
}
