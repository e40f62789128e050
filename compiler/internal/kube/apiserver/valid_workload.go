package apiserver

import (
	"cmp"
	"strings"

	"github.com/fleetc/fleetc/model"
)

func workloadConstraints() constraints {
	counts := on("replicas minReadySeconds revisionHistoryLimit", natural)
	selector := need("selector", anyOf("matchLabels matchExpressions"), selectsOwnPods)
	endless := on("template", on("spec",
		on("restartPolicy", oneOf("Always")),
		forbid("activeDeadlineSeconds", "in pods that are to keep running")))
	bounds := []constraint{on("maxSurge maxUnavailable", countOrPercentage), on("maxUnavailable", atMostAll)}
	return constraints{
		"apps.DeploymentSpec": {counts, selector, endless, deadlineAfterReady},
		"apps.DeploymentStrategy": {
			on("type", oneOf("RollingUpdate Recreate")),
			provided(is("type", "Recreate"), forbid("rollingUpdate", "when the strategy is Recreate")),
		},
		"apps.RollingUpdateDeployment": append([]constraint{
			must("not have 0 for both maxSurge and maxUnavailable", func(v *model.Value) bool {
				return !isNone(v.Get("maxSurge"), false) || !isNone(v.Get("maxUnavailable"), false)
			}),
		}, bounds...),
		"apps.ReplicaSetSpec": {counts, selector, endless},
		"apps.DaemonSetSpec":  {counts, selector, endless},
		"apps.DaemonSetUpdateStrategy": {
			on("type", oneOf("RollingUpdate OnDelete")),
			provided(not(is("type", "OnDelete")), on("rollingUpdate", append([]constraint{
				on("maxSurge", atMostAll),
				must("have 0 for exactly one of maxSurge and maxUnavailable, which default to 0 and 1",
					func(v *model.Value) bool {
						return isNone(v.Get("maxSurge"), true) != isNone(v.Get("maxUnavailable"), false)
					}),
			}, bounds...)...)),
		},
		"apps.StatefulSetSpec": {
			on("replicas minReadySeconds", natural), selector, endless,
			on("serviceName", since(33, dnsLabel.value)),
			on("podManagementPolicy", oneOf("OrderedReady Parallel")),
			on("ordinals", on("start", natural)),
			on("persistentVolumeClaimRetentionPolicy", on("whenDeleted whenScaled", oneOf("Retain Delete"))),
		},
		"apps.StatefulSetUpdateStrategy": {
			on("type", oneOf("RollingUpdate OnDelete Recreate"), until(37, oneOf("RollingUpdate OnDelete"))),
			provided(is("type", "OnDelete"), forbid("rollingUpdate", "when the strategy is OnDelete")),
			on("rollingUpdate", on("partition", natural)),
		},
		"core.ReplicationControllerSpec": {counts, need("template"), endless, controllerSelector},
		"policy.PodDisruptionBudgetSpec": {
			exclusive("minAvailable maxUnavailable"),
			on("minAvailable maxUnavailable", countOrPercentage, atMostAll),
			on("unhealthyPodEvictionPolicy", oneOf("IfHealthyBudget AlwaysAllow")),
		},
	}
}

// isNone reports whether a count or percentage is 0, given whether its default is.
func isNone(v *model.Value, byDefault bool) bool {
	if v == nil {
		return byDefault
	}
	return v.Text == "0" || v.Text == "0%"
}

const sameLabels = "give spec.template.metadata.labels the same value"

func selectsOwnPods(c *checker, selector *place) {
	labels := templateLabels(selector.parent.value)
	earlier := len(c.faults)
	labelsOwnPods(c, selector.field("matchLabels"), labels)
	if len(c.faults) == earlier && !selects(selector.value, labels) {
		c.Errorf(selector, "invalid-value", "the selector does not match the pods' own labels")
	}
}

func labelsOwnPods(c *checker, wanted *place, labels *model.Value) {
	for _, f := range wanted.value.AsMap() {
		if !f.Value.Equal(labels.Get(f.Key)) {
			fault := c.Errorf(wanted.field(f.Key), "invalid-value", "the selector does not match the pods' own label %q", f.Key)
			fault.Hint = sameLabels
		}
	}
}

// controllerSelector is for a ReplicationController, whose selector defaults to its pods' labels.
func controllerSelector(c *checker, spec *place) {
	labels := templateLabels(spec.value)
	if labels == nil {
		need("selector")(c, spec)
	}
	labelsOwnPods(c, spec.field("selector"), labels)
}

func deadlineAfterReady(c *checker, spec *place) {
	if intOr(spec.value.Get("progressDeadlineSeconds"), 600) <= intOr(spec.value.Get("minReadySeconds"), 0) {
		c.Errorf(spec.field("progressDeadlineSeconds"), "invalid-value",
			"progressDeadlineSeconds, which defaults to 600, must be more than minReadySeconds")
	}
}

func autoscalerConstraints() constraints {
	reference := []constraint{need("kind name", pathSegment.value)}
	metric := []constraint{within("metric", need("name", pathSegment.value))}
	usage := within("target", exactlyOne("averageUtilization averageValue"))
	return constraints{
		"autoscaling.HorizontalPodAutoscalerSpec": {
			need("maxReplicas", positive),
			on("minReplicas", natural, until(37, positive)),
			maxAboveMin,
			on("targetCPUUtilizationPercentage", positive),
			within("scaleTargetRef", append(reference, since(34, scalableGroup))...),
		},
		"autoscaling.MetricSpec": {
			need("type", oneOf("Resource ContainerResource Pods Object External")),
			chosenBy("type", "Resource:resource ContainerResource:containerResource Pods:pods Object:object External:external"),
		},
		"autoscaling.ResourceMetricSource": {need("name"), usage},
		"autoscaling.ContainerResourceMetricSource": {
			need("name", mustText("be a resource of containers", func(name string) bool {
				return isComputeResource(name) || strings.Contains(name, "/")
			})),
			need("container", dnsLabel.value),
			usage,
		},
		"autoscaling.PodsMetricSource": append([]constraint{within("target", need("averageValue"))}, metric...),
		"autoscaling.ObjectMetricSource": append([]constraint{
			within("describedObject", reference...),
			within("target", anyOf("value averageValue")),
		}, metric...),
		"autoscaling.ExternalMetricSource": append([]constraint{
			within("target", exactlyOne("value averageValue")),
		}, metric...),
		"autoscaling.MetricTarget": {
			need("type", oneOf("Utilization Value AverageValue")),
			on("value averageValue", positiveAmount),
			on("averageUtilization", positive),
		},
		"autoscaling.HPAScalingRules": {
			on("stabilizationWindowSeconds", between(0, 3600)),
			on("selectPolicy", oneOf("Max Min Disabled")),
		},
		"autoscaling.HPAScalingPolicy": {
			need("type", oneOf("Pods Percent")),
			need("value", positive),
			need("periodSeconds", between(1, 1800)),
		},
	}
}

func maxAboveMin(c *checker, spec *place) {
	if most := spec.value.Get("maxReplicas"); most != nil && intOr(most, 0) < intOr(spec.value.Get("minReplicas"), 1) {
		c.Errorf(spec.field("maxReplicas"), "invalid-value", "maxReplicas must be at least minReplicas")
	}
}

// scalableGroup asks for the API group of what an autoscaler scales.
func scalableGroup(c *checker, ref *place) {
	slashes := strings.Count(ref.value.Get("apiVersion").AsString(), "/")
	kind := cmp.Or(ref.value.Get("kind").AsString(), "ReplicationController")
	lacksGroup := slashes == 0 && kind != "ReplicationController"
	if slashes > 1 || lacksGroup {
		c.Errorf(ref.field("apiVersion"), "invalid-value", "apiVersion must have a group, as in apps/v1")
	}
}
