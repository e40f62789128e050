package inventory

import (
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// managedCluster is Open Cluster Management's form, in which ACK One lists its fleet.
type managedCluster struct {
	decode.Header
	Spec struct {
		Accepted      *bool        `field:"hubAcceptsClient"`
		Taints        []taint      `field:"taints"`
		Lease         *model.Value `field:"leaseDurationSeconds"`
		ClientConfigs *model.Value `field:"managedClusterClientConfigs"`
	} `field:"spec"`
	Status struct {
		decode.Open
		Conditions  decode.Conditions `field:"conditions"`
		Capacity    quantities        `field:"capacity"`
		Allocatable quantities        `field:"allocatable"`
		Claims      []property        `field:"clusterClaims"`
	} `field:"status"`
}

// clusterProfile is the form of Kubernetes' cluster inventory API.
type clusterProfile struct {
	decode.Header
	Spec   decode.Open `field:"spec"`
	Status struct {
		decode.Open
		Conditions decode.Conditions `field:"conditions"`
		Properties []property        `field:"properties"`
	} `field:"status"`
}

type property struct {
	decode.Open
	Name  string       `field:"name,required"`
	Value *model.Value `field:"value"`
}

func readManagedCluster(d *decode.Decoder, o *model.Object, c *model.Cluster) {
	var cluster managedCluster
	if d.Version(o, "v1") {
		decode.Into(d, o.Root, &cluster)
	}
	c.Readiness = readiness(cluster.Status.Conditions, "ManagedClusterConditionAvailable")
	if accepted := cluster.Spec.Accepted; accepted != nil && !*accepted {
		c.Readiness = model.NotReady
	}
	c.Capacity = cluster.Status.Capacity.read(d)
	c.Allocatable = cluster.Status.Allocatable.read(d)
	c.Available = c.Allocatable
	readProperties(c, cluster.Status.Claims)
	effects := []string{schedule.NoSelect, "NoSelectIfNew", "PreferNoSelect", model.NoSchedule, model.NoExecute}
	for _, t := range readTaints(d, cluster.Spec.Taints, effects...) {
		state, ofReadiness := readinessTaints[t.Key]
		switch {
		case ofReadiness:
			c.Readiness = state
			if t.Effect == schedule.NoSelect {
				d.Notef(o.Root, "ignored-field", "the taint %s makes the cluster unready, and evicts nothing", t).
					Hintf("to evict from unready clusters, add a ClusterTaintPolicy").Pos = t.Pos
			}
		case t.Effect == "PreferNoSelect":
			d.Notef(o.Root, "ignored-field", "the taint %s has no effect: no dialect has soft taints", t).Pos = t.Pos
		case t.Effect == "NoSelectIfNew":
			t.Effect = model.NoSchedule
			c.Taints = append(c.Taints, t)
		default:
			c.Taints = append(c.Taints, t)
		}
	}
}

// readinessTaints are those that a hub adds by itself when a cluster misses its
// heartbeats. One inventory taken at a bad moment must not empty that cluster.
var readinessTaints = map[string]model.Readiness{
	"cluster.open-cluster-management.io/unreachable": model.Unreachable,
	"cluster.open-cluster-management.io/unavailable": model.NotReady,
}

func readClusterProfile(d *decode.Decoder, o *model.Object, c *model.Cluster) {
	var profile clusterProfile
	if d.Version(o, "v1alpha1") {
		decode.Into(d, o.Root, &profile)
	}
	// The API requires no condition, so one that is missing says nothing.
	conditions := profile.Status.Conditions
	if conditions.Status("ControlPlaneHealthy") != "" {
		c.Readiness = readiness(conditions, "ControlPlaneHealthy")
	} else if conditions.Status("Joined") == "False" {
		c.Readiness = model.NotReady
	}
	readProperties(c, profile.Status.Properties)
}

func readProperties(c *model.Cluster, properties []property) {
	c.Properties = make(map[string]string, len(properties))
	for _, p := range properties {
		if p.Value != nil {
			c.Properties[p.Name] = p.Value.Text
		}
	}
	c.Provider = c.Properties["platform.open-cluster-management.io"]
	c.Region = c.Properties["region.open-cluster-management.io"]
}
