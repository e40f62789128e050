package layout

import (
	"strings"
	"testing"

	"github.com/fleetc/fleetc/model"
)

func TestPath(t *testing.T) {
	role := func(name string) model.ID {
		return model.ID{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole", Name: name}
	}
	const roles = "_cluster/clusterrole.rbac.authorization.k8s.io_"
	for _, tt := range []struct {
		id   model.ID
		want string
	}{
		{model.ID{Kind: "ConfigMap", Namespace: "shop", Name: "kustomization"}, "shop/configmap_kustomization.yaml"},
		{model.ID{Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web.v2"}, "shop/deployment.apps_web.v2.yaml"},
		{role("admin"), roles + "admin.yaml"},
		{role("Admin"), roles + "admin_8d4ae245.yaml"},
		{role("system:a b\n"), roles + "system-a-b-_bf77b0ea.yaml"},
		{role(strings.Repeat("x", 400)), roles + strings.Repeat("x", 102) + "_1480bd35.yaml"},
		{model.ID{Kind: "Secret", Namespace: "aux", Name: "nul"}, "aux_321f6814/secret_nul.yaml"},
		{model.ID{Group: "example.com", Kind: "Con", Name: "a"}, "_cluster/_con.example.com_a_32793926.yaml"},
	} {
		if got := Path(tt.id); got != tt.want {
			t.Errorf("Path(%v) = %q, want %q", tt.id, got, tt.want)
		}
	}
}

func TestUnitName(t *testing.T) {
	long := strings.Repeat("a", 41)
	for placement, want := range map[string]string{
		"cert-manager": "cert-manager",
		"Shop_v1.2.":   "shop-v1-2",
		"aux":          "aux-" + shortHash("aux"),
		"ü":            shortHash("ü"),
		long:           long[:31] + "-" + shortHash(long),
	} {
		if got := UnitName(placement); got != want {
			t.Errorf("UnitName(%q) = %q, want %q", placement, got, want)
		}
	}
}
