package decode

import (
	"regexp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// Header is what every Kubernetes object starts with. Embed it.
type Header struct {
	Node
	APIVersion string   `field:"apiVersion"`
	Kind       string   `field:"kind"`
	Metadata   Metadata `field:"metadata"`
}

// Metadata takes all that `kubectl get -o yaml` prints. The catalog has checked
// the parts that matter.
type Metadata struct {
	Node
	Name              *model.Value `field:"name"`
	Namespace         *model.Value `field:"namespace"`
	Labels            *model.Value `field:"labels"`
	Annotations       *model.Value `field:"annotations"`
	Finalizers        *model.Value `field:"finalizers"`
	OwnerReferences   *model.Value `field:"ownerReferences"`
	GenerateName      *model.Value `field:"generateName"`
	UID               *model.Value `field:"uid"`
	ResourceVersion   *model.Value `field:"resourceVersion"`
	Generation        *model.Value `field:"generation"`
	SelfLink          *model.Value `field:"selfLink"`
	ManagedFields     *model.Value `field:"managedFields"`
	CreationTimestamp *model.Value `field:"creationTimestamp"`
	DeletionTimestamp *model.Value `field:"deletionTimestamp"`
	DeletionGrace     *model.Value `field:"deletionGracePeriodSeconds"`
}

// A Resource is an object whose spec is an S, and whose status is not read.
type Resource[S any] struct {
	Header
	Spec   S            `field:"spec,required"`
	Status *model.Value `field:"status"`
}

// Spec decodes the spec of o, whose version must be one of those given. The
// decoder is for further checks, and tells whether all went well.
func Spec[S any](o *model.Object, diags *model.Diagnostics, versions ...string) (*S, *Decoder) {
	d := New(o.Root, o.ID, diags)
	var document Resource[S]
	if d.Version(o, versions...) {
		Into(d, o.Root, &document)
	}
	return &document.Spec, d
}

// Version reports an error, and returns false, unless o has one of the versions.
func (d *Decoder) Version(o *model.Object, versions ...string) bool {
	if slices.Contains(versions, o.Version) {
		return true
	}
	d.Errorf(o.Root.Get("apiVersion"), "invalid-value", "%s has no version %q", o.Kind, o.Version).
		Hintf("%s", words.Choices(o.Version, versions))
	return false
}

// A Condition is an entry of a status's conditions.
type Condition struct {
	Open
	Type   string `field:"type"`
	Status string `field:"status"`
}

// Conditions are a status's conditions.
type Conditions []Condition

// Status returns "True", "False" or "Unknown", or "" if there is no such condition.
func (cs Conditions) Status(conditionType string) string {
	for _, c := range cs {
		if c.Type == conditionType {
			return c.Status
		}
	}
	return ""
}

// The library takes minutes and gigabytes to compare a quantity like 1e999999999.
var hugeExponent = regexp.MustCompile(`[eE][+-]?\d{3}`)

// ParseQuantity reads a Kubernetes quantity.
func ParseQuantity(text string) (resource.Quantity, bool) {
	if len(text) > 64 || hugeExponent.MatchString(text) {
		return resource.Quantity{}, false
	}
	q, err := resource.ParseQuantity(text)
	return q, err == nil
}

// Quantity reads a string or a number as a quantity.
func (d *Decoder) Quantity(v *model.Value) resource.Quantity {
	q, ok := ParseQuantity(v.Text)
	if !ok {
		d.Errorf(v, "invalid-value", "%s is not a quantity", v).Hintf("write it like 4, 500m or 16Gi")
	}
	return q
}

// Time reads an RFC 3339 time. An absent one is zero.
func (d *Decoder) Time(v *model.Value) time.Time {
	if v.Absent() {
		return time.Time{}
	}
	t, err := time.Parse(time.RFC3339, v.Text)
	if err != nil {
		d.Errorf(v, "invalid-value", "%s is not a time", v).Hintf("write it like 2026-01-02T15:04:05Z")
	}
	return t
}

// Check reports the first of the problems that a Kubernetes validation function
// found with the value at at.
func (d *Decoder) Check(at *model.Value, what string, problems []string) {
	if len(problems) > 0 {
		d.Errorf(at, "invalid-value", "%s is not valid: %s", what, problems[0])
	}
}
