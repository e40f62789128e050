package inventory

import (
	"fmt"
	"testing"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

func readOne(text string) ([]*model.Cluster, model.Diagnostics) {
	var diags model.Diagnostics
	root := yaml.Parse(&model.File{Path: "clusters.yaml", Text: []byte(text)}, &diags)[0].Root
	return Read([]*model.Object{model.NewObject(root)}, &diags), diags
}

const (
	short   = "{apiVersion: fleetc.dev/v1, kind: Inventory, clusters: [{name: a, %s}]}"
	member  = "{apiVersion: cluster.kubernetes-fleet.io/v1, kind: MemberCluster, metadata: {name: a}, %s}"
	karmada = "{apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: a}, %s}"
	managed = "{apiVersion: cluster.open-cluster-management.io/v1, kind: ManagedCluster, metadata: {name: a}, %s}"
	profile = "{apiVersion: multicluster.x-k8s.io/v1alpha1, kind: ClusterProfile, metadata: {name: a}, %s}"
)

func TestEveryForm(t *testing.T) {
	const blank = `ready=true region= zones=[] taints=[] cpu=0 pods=unlimited`
	for _, tt := range []struct{ form, rest, want string }{
		{short, "", blank}, {member, "", blank}, {karmada, "", blank}, {managed, "", blank}, {profile, "", blank},
		{short, "ready: false, region: eu, zones: [z], allocatable: {cpu: 4, pods: 9}, allocated: {cpu: 500m}, taints: [{key: k, effect: NoExecute}]",
			`ready=false region=eu zones=[z] taints=[k:NoExecute] cpu=3500m pods=9`},
		{member, `status: {resourceUsage: {available: {cpu: 2}}, conditions: [{type: Joined, status: Unknown}]}`,
			`ready=false region= zones=[] taints=[] cpu=2 pods=unlimited`},
		{karmada, `spec: {zone: z, taints: [{key: cluster.karmada.io/not-ready, effect: NoSchedule}]},
  status: {conditions: [{type: Ready, status: "True"}], resourceSummary: {allocatable: {cpu: 8}, allocated: {cpu: 2}, allocating: {cpu: 1}}}`,
			`ready=true region= zones=[z] taints=[] cpu=5 pods=0`},
		{managed, `spec: {taints: [{key: k, effect: NoSelect}, {key: cluster.open-cluster-management.io/unreachable, effect: NoSelect}]},
  status: {allocatable: {cpu: 3}, clusterClaims: [{name: region.open-cluster-management.io, value: eu}]}`,
			`ready=false region=eu zones=[] taints=[k:NoSelect] cpu=3 pods=unlimited`},
		{profile, `status: {conditions: [{type: ControlPlaneHealthy, status: "False"}]}`, `ready=false region= zones=[] taints=[] cpu=0 pods=unlimited`},
	} {
		text := fmt.Sprintf(tt.form, tt.rest)
		clusters, diags := readOne(text)
		if diags.Has(model.Error) || diags.Has(model.Warning) {
			t.Fatalf("%s: %v", text, diags)
		}
		c := clusters[0]
		pods := "unlimited"
		if q, limited := c.Available["pods"]; limited {
			pods = q.String()
		}
		got := fmt.Sprintf("ready=%v region=%s zones=%v taints=%v cpu=%s pods=%s", c.Readiness == model.Ready, c.Region, c.Zones, c.Taints, new(c.Available["cpu"]), pods)
		if got != tt.want {
			t.Errorf("%s\n got %s\nwant %s", text, got, tt.want)
		}
	}
}

func TestFaults(t *testing.T) {
	for _, tt := range []struct{ form, rest, want string }{
		{short, "}, {name: a", "cluster a is listed twice"},
		{short, "}, {name: ../b", `the cluster name "../b" is not a DNS name`},
		{short, "}, {name: eu.zip", `the cluster name "eu.zip" names a folder that Flux would leave out`},
		{short, "}, {name: aux", `the cluster name "aux" is a device on Windows, where no folder can have it`},
		{short, "allocatable: {cpu: '1e999999999'}", `"1e999999999" is not a quantity`},
		{short, "kubernetesVersion: latest", `"latest" is not a version of Kubernetes`},
		{short, "apiVersions: [monitoring.coreos.com]", `"monitoring.coreos.com" is not an API version`},
		{short, "vars: {my-var: x}", `"my-var" cannot name a variable`},
		{short, "vars: {A: [x]}", "the value of A must be a string, not a list"},
		{short, "formerly: a", "cluster a has its own name under formerly"},
		{short, "}, {name: b, formerly: a", "cluster b was formerly a, which is still listed"},
		{short, "formerly: x}, {name: b, formerly: x", "clusters a and b were both formerly x"},
		{member, "spec: {taints: [{key: k, effect: NoExecute}]}", `unknown effect "NoExecute"`},
		{member, "spec: {taint: []}", `unknown field "taint"`},
		{karmada, "spec: {zone: a, zones: [a]}", "zone and zones exclude each other"},
	} {
		if _, diags := readOne(fmt.Sprintf(tt.form, tt.rest)); len(diags) != 1 || diags[0].Message != tt.want {
			t.Errorf("%s: got %v, want %q", tt.rest, diags, tt.want)
		}
	}
}

func TestNumbersAndBooleansKeepTheirSpelling(t *testing.T) {
	clusters, diags := readOne(fmt.Sprintf(short, "kubernetesVersion: 1.30, vars: {ID: 0123, LAND: no}"))
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	c := clusters[0]
	if got := fmt.Sprint(c.KubernetesVersion, " ", c.Vars["ID"].Text, " ", c.Vars["LAND"].Text); got != "1.30 0123 no" {
		t.Errorf("got %s", got)
	}
}
