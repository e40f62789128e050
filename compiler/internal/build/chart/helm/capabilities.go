package helm

import (
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
)

// capabilities is Helm's type of that name, but for noting what it is asked.
type capabilities struct {
	KubeVersion common.KubeVersion
	APIVersions versionSet
	HelmVersion any // its type is internal to Helm
}

func newCapabilities(version string, served []string) *capabilities {
	major, rest, _ := strings.Cut(strings.TrimPrefix(version, "v"), ".")
	minor, _, _ := strings.Cut(rest, ".")
	slices.Sort(served)
	return &capabilities{
		KubeVersion: common.KubeVersion{Version: version, Major: major, Minor: minor},
		APIVersions: slices.Compact(served),
		HelmVersion: common.DefaultCapabilities.HelmVersion,
	}
}

// Copy is for templates that call it on Helm's type.
func (c *capabilities) Copy() *capabilities { return new(*c) }

// A versionSet must be a list, since templates range over it too.
type versionSet []string

// missed is what the running job has asked for in vain. A list has no place for
// that, and a worker runs one job at a time.
var missed []string

// Has reports whether the cluster serves a "group/version" or "group/version/Kind".
func (s versionSet) Has(api string) bool {
	found := slices.Contains(s, api)
	if !found {
		missed = append(missed, api)
	}
	return found
}
