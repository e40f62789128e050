package inventory

import (
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

type memberCluster struct {
	decode.Header
	Spec struct {
		Identity      *model.Value `field:"identity"`
		Heartbeat     *model.Value `field:"heartbeatPeriodSeconds"`
		DeleteOptions *model.Value `field:"deleteOptions"`
		Taints        []taint      `field:"taints" max:"100"`
	} `field:"spec"`
	Status struct {
		Conditions  decode.Conditions `field:"conditions"`
		AgentStatus []agentStatus     `field:"agentStatus"`
		Properties  map[string]struct {
			Value    *model.Value `field:"value,required"`
			Observed *model.Value `field:"observationTime"`
		} `field:"properties"`
		ResourceUsage struct {
			Capacity    quantities   `field:"capacity"`
			Allocatable quantities   `field:"allocatable"`
			Available   quantities   `field:"available"`
			Observed    *model.Value `field:"observationTime"`
		} `field:"resourceUsage"`
		Namespaces map[string]*model.Value `field:"namespaces"`
	} `field:"status"`
}

type agentStatus struct {
	decode.Open
	Type       string            `field:"type"`
	Conditions decode.Conditions `field:"conditions"`
}

func readMemberCluster(d *decode.Decoder, o *model.Object, c *model.Cluster) {
	var member memberCluster
	if d.Version(o, "v1beta1", "v1") {
		decode.Into(d, o.Root, &member)
	}
	status := &member.Status
	c.Taints = readTaints(d, member.Spec.Taints, model.NoSchedule)
	usage := status.ResourceUsage
	c.Capacity = usage.Capacity.read(d)
	c.Allocatable = usage.Allocatable.read(d)
	c.Available = usage.Available.read(d)
	if !eligible(status.AgentStatus, status.Conditions) {
		c.Readiness = model.NotReady
	}
	c.Properties = make(map[string]string, len(status.Properties))
	for name, property := range status.Properties {
		if property.Value != nil {
			c.Properties[name] = property.Value.Text
		}
	}
	if status.Conditions.Status("NamespaceCollectionSucceeded") != "" {
		c.Namespaces = make(map[string]bool, len(status.Namespaces))
		for name := range status.Namespaces {
			c.Namespaces[name] = true
		}
	}
}

// eligible leaves out the hub's test for a recent heartbeat, which every
// inventory in a repository would fail.
func eligible(agents []agentStatus, conditions decode.Conditions) bool {
	if len(agents) == 0 {
		joined := conditions.Status("Joined")
		return joined == "" || joined == "True"
	}
	return slices.ContainsFunc(agents, func(a agentStatus) bool {
		return a.Type == "MemberAgent" && a.Conditions.Status("Joined") == "True" &&
			a.Conditions.Status("Healthy") == "True"
	})
}
