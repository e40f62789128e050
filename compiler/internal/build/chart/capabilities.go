package chart

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"

	"github.com/fleetc/fleetc/model"
)

// assumedVersion is told to charts for a cluster that has no kubernetesVersion.
// Helm's own default follows its libraries, so an upgrade of fleetc would change objects.
const assumedVersion = "1.36.0"

// Capabilities are what a chart may know of a cluster.
type Capabilities struct {
	KubernetesVersion string // "" if the inventory does not say
	apiVersions       string // sorted, with spaces between them
}

// CapabilitiesOf returns what the inventory says of c.
func CapabilitiesOf(c *model.Cluster) Capabilities {
	var served []string
	for _, written := range c.APIVersions {
		served = append(served, written)
		if strings.Count(written, "/") == 2 {
			served = append(served, written[:strings.LastIndex(written, "/")])
		}
	}
	for api := range c.APIs {
		served = append(served, api.APIVersion, api.APIVersion+"/"+api.Kind)
	}
	slices.Sort(served)
	return Capabilities{c.KubernetesVersion, strings.Join(slices.Compact(served), " ")}
}

// Key returns a text that is the same for equal capabilities.
func (c Capabilities) Key() string { return c.KubernetesVersion + " " + c.apiVersions }

// forHelm returns what --kube-version and --api-versions would give.
func (c Capabilities) forHelm() (*common.Capabilities, error) {
	number := cmp.Or(c.KubernetesVersion, assumedVersion)
	if strings.Count(number, ".") == 1 {
		number += ".0" // as a cluster would report it
	}
	version, err := common.ParseKubeVersion(number)
	if err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	all := slices.Concat(common.DefaultVersionSet, strings.Fields(c.apiVersions))
	slices.Sort(all) // Helm's own are in the order of a map
	capabilities.APIVersions = slices.Compact(all)
	return capabilities, nil
}

// noteAssumedVersion speaks up if the chart asks for a version that nobody gave.
func (c *Chart) noteAssumedVersion(release Release, diags *model.Diagnostics) {
	for _, f := range c.files {
		if bytes.Contains(f.Data, []byte(".Capabilities.KubeVersion")) {
			diags.Notef(release.Pos, "helm", "the chart asks for the version of Kubernetes, and is told %s", assumedVersion).
				Hintf("give each cluster its kubernetesVersion in the inventory")
			return
		}
	}
}
