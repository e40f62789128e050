package live

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/kube/apiserver"
	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// Options say how to compare.
type Options struct {
	// Full counts what only the live object has. Otherwise the question is what an
	// apply of the source would change.
	Full bool
	CRD  *model.Object // of a custom resource, if it is at hand
}

// KubeFleet's limit, and its words.
const (
	maxDifferences = 100
	redacted       = "(redacted for security reasons)"
)

// Compare returns where live differs from source, as KubeFleet would list it:
// sorted by path, a path as often as it occurs, and at most 100.
//
// If live is in an API version that may spell things otherwise, and the two are
// not equal, the one difference is that of /apiVersion.
func Compare(source, live *model.Value, opts Options) []model.Difference {
	versions := model.Difference{
		Path:   "/apiVersion",
		Source: source.Get("apiVersion").AsString(),
		Live:   live.Get("apiVersion").AsString(),
	}
	source = upgrade(source)
	live, faithful := inVersionOf(source, upgrade(live), opts.CRD)
	live = prepare(live, opts.CRD)
	source = prepareSource(source, live, opts.CRD)
	live = reveal(live, source)

	left := source
	if !opts.Full {
		// Where the apply would be refused, KubeFleet falls back to a full comparison.
		if merged, valid := apiserver.Apply(source, live, opts.CRD); valid {
			left = merged
		}
	}
	d := differ{left: Comparable(left), live: Comparable(live)}
	d.values(nil, d.left, d.live)

	// autoscaling/v1 cannot show all that v2 says.
	lossy := versions.Live == "autoscaling/v1" && versions.Source != versions.Live
	if len(d.found) > 0 && (!faithful || lossy) {
		return []model.Difference{versions}
	}
	slices.SortStableFunc(d.found, func(a, b model.Difference) int { return strings.Compare(a.Path, b.Path) })
	return d.found[:min(len(d.found), maxDifferences)]
}

// Comparable returns root less the metadata that Compare does not look at.
func Comparable(root *model.Value) *model.Value { return bareMetadata(withoutKeys(root, reserved)) }

// reserved tells the labels and annotations that KubeFleet does not compare. It
// looks for these anywhere in the key, so even notk8s.io/x is one.
func reserved(key string) bool {
	return strings.Contains(key, "kubernetes.io/") || strings.Contains(key, "k8s.io/") ||
		strings.Contains(key, "kubernetes-fleet.io/")
}

// A differ compares two objects as plain JSON.
type differ struct {
	left, live *model.Value
	found      []model.Difference
}

func (d *differ) values(path []string, left, live *model.Value) {
	switch {
	case left.Equal(live):
	case left.Is(model.Map) && live.Is(model.Map):
		for _, f := range left.Fields {
			d.values(append(path, f.Key), f.Value, live.Get(f.Key))
		}
		for _, f := range live.Fields {
			if left.Get(f.Key) == nil {
				d.values(append(path, f.Key), nil, f.Value)
			}
		}
	case left.Is(model.List) && live.Is(model.List):
		d.items(path, left.Items, live.Items)
	default:
		d.add(pointer.Join(path...), path)
	}
}

// items names the surplus as the operations of a JSON patch would.
func (d *differ) items(path []string, left, live []*model.Value) {
	shared := min(len(left), len(live))
	for i := range max(len(left), len(live)) {
		at := append(slices.Clip(path), strconv.Itoa(i))
		switch {
		case i < shared:
			d.values(at, left[i], live[i])
		case i < len(left):
			d.add(pointer.Join(path...)+"/"+strconv.Itoa(shared), at)
		default:
			d.add(pointer.Join(path...)+"/-", at)
		}
	}
}

// add lists, under a name, the two values at a path.
func (d *differ) add(name string, path []string) {
	redactor := secret.Redactor{Mask: func(string) string { return redacted }}
	show := func(root *model.Value) string {
		if v := redactor.Value(root, path...); v != nil {
			return goFormat(v)
		}
		return ""
	}
	d.found = append(d.found, model.Difference{Path: name, Source: show(d.left), Live: show(d.live)})
}

// goFormat returns v as Go's %v prints decoded JSON.
func goFormat(v *model.Value) string {
	var parts []string
	switch v.Type {
	case model.Null:
		return "<nil>"
	case model.List:
		for _, item := range v.Items {
			parts = append(parts, goFormat(item))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case model.Map:
		for _, f := range v.Fields {
			parts = append(parts, f.Key+":"+goFormat(f.Value))
		}
		return "map[" + strings.Join(parts, " ") + "]"
	default:
		return v.Text
	}
}
