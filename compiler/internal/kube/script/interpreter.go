package script

import (
	"errors"
	"fmt"
	"math"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/fleetc/fleetc/compiler/internal/catalog"
	"github.com/fleetc/fleetc/compiler/internal/kube/apiserver"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/schedule"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// The functions that are run.
const (
	getReplicas     = "GetReplicas"
	reviseReplica   = "ReviseReplica"
	getDependencies = "GetDependencies"
	interpretHealth = "InterpretHealth"
)

// epoch is the time for the scripts that decide the output, which must be the same
// whenever it is rendered.
var epoch = time.Unix(0, 0)

// An interpreter answers with its scripts, and leaves the rest to the built-in one.
type interpreter struct {
	builtin kinds.Interpreter
	catalog *catalog.Catalog
	now     time.Time

	count, revise, health *program
	dependencies          []*program
	hash                  string
	defined               map[string]model.Pos // by function
}

func (it *interpreter) Scripts() string { return it.hash }

// stored returns o as a hub keeps it: with the API server's defaults, and with the
// maps that the hub's own labels and annotations are in.
func (it *interpreter) stored(o *model.Object) *model.Value {
	root := apiserver.Default(o.Root, it.catalog.WithoutApps().CRD(o.Group, o.Kind))
	for _, key := range []string{"labels", "annotations"} {
		if root.Get("metadata", key).Absent() {
			root = root.With(&model.Value{Type: model.Map, Implied: true}, "metadata", key)
		}
	}
	return root
}

func (it *interpreter) Demand(o *model.Object, diags *model.Diagnostics) kinds.Demand {
	if it.count == nil {
		return it.builtin.Demand(o, diags)
	}
	demand, _ := run(it.count, call{object: o, root: it.stored(o), now: epoch}, readDemand, diags)
	return demand
}

// requirements are what GetReplicas says of each replica.
type requirements struct {
	decode.Open
	Request   map[string]*model.Value `field:"resourceRequest"`
	NodeClaim *struct{ decode.Open }  `field:"nodeClaim"`
}

func readDemand(r results) (kinds.Demand, error) {
	count, isNumber := r.first.(lua.LNumber)
	if !isNumber {
		return kinds.Demand{}, fmt.Errorf("the count must be a number, not %s", describe(r.first))
	}
	if !(math.Abs(float64(count)) <= math.MaxInt32) { // also true of NaN
		return kinds.Demand{}, fmt.Errorf("the count %v does not fit in 32 bits", count)
	}
	demand := kinds.Demand{Replicas: max(0, int64(count))}
	demand.Workload = demand.Replicas > 0 || r.second != lua.LNil
	if r.second == lua.LNil {
		return demand, nil
	}
	written, err := r.table(r.second, "the requirements", nil)
	if err != nil {
		return kinds.Demand{}, err
	}
	var needs requirements
	if err := into(written, &needs); err != nil {
		return kinds.Demand{}, err
	}
	for _, f := range written.Get("resourceRequest").AsMap() {
		if _, valid := decode.ParseQuantity(f.Value.Text); !valid {
			return kinds.Demand{}, fmt.Errorf("the request for %s is not a quantity", f.Key)
		}
	}
	demand.Request = kinds.RequestOf(written.Get("resourceRequest"))
	demand.Choosy = needs.NodeClaim != nil
	return demand, nil
}

// into decodes what a script returned, and gives the first fault as an error.
func into[T any](v *model.Value, target *T) error {
	var faults model.Diagnostics
	decode.Into(decode.New(v, model.ID{}, &faults), v, target)
	if len(faults) > 0 {
		return errors.New("in its result, " + faults[0].Message)
	}
	return nil
}

func (it *interpreter) Revise(o *model.Object, replicas int64, diags *model.Diagnostics) *model.Value {
	if it.revise == nil {
		return it.builtin.Revise(o, replicas, diags)
	}
	stored := it.stored(o)
	read := func(r results) (*model.Value, error) {
		revised, err := r.table(r.first, "the result", stored)
		if err == nil && revised.Get("kind").AsString() == "" {
			err = errors.New("the result must be the whole object, and it has no kind")
		}
		return revised, err
	}
	revised, ok := run(it.revise, call{object: o, root: stored, now: epoch, replicas: &replicas}, read, diags)
	if !ok || revised == stored {
		return o.Root
	}
	return revised
}

// Dependencies unites the lists of all scripts. As on a hub, they are not run on a
// cluster-scoped object.
func (it *interpreter) Dependencies(o *model.Object, diags *model.Diagnostics) (all []kinds.Ref) {
	if len(it.dependencies) == 0 {
		return it.builtin.Dependencies(o, diags)
	}
	if o.Namespace == "" {
		return nil
	}
	for _, p := range it.dependencies {
		found, _ := run(p, call{object: o, root: it.stored(o), now: epoch}, readDependencies, diags)
		all = append(all, found...)
	}
	return all
}

type dependency struct {
	decode.Node
	decode.Open
	APIVersion string                  `field:"apiVersion,required"`
	Kind       string                  `field:"kind,required"`
	Namespace  string                  `field:"namespace"`
	Name       string                  `field:"name"`
	Selector   *schedule.LabelSelector `field:"labelSelector"`
}

func readDependencies(r results) (found []kinds.Ref, err error) {
	written, err := r.table(r.first, "the result", model.NewList())
	if err != nil {
		return nil, err
	}
	var list []dependency
	if err := into(written, &list); err != nil {
		return nil, err
	}
	for _, d := range list {
		group, _ := kinds.SplitAPIVersion(d.APIVersion)
		ref := kinds.Ref{ID: model.ID{Group: group, Kind: d.Kind, Namespace: d.Namespace, Name: d.Name}}
		if d.Name == "" {
			if d.Selector == nil {
				return nil, fmt.Errorf("a dependency of the kind %s has neither name nor labelSelector", d.Kind)
			}
			if fault := d.Selector.Parse().Malformed; fault != "" {
				return nil, errors.New("a dependency's label selector is not valid: " + fault)
			}
			ref.Selector = d.Selector.Value
		}
		found = append(found, ref)
	}
	return found, nil
}

// Health takes a script's failure for no answer, as a hub does: it must not start a failover.
func (it *interpreter) Health(live *model.Object, diags *model.Diagnostics) kinds.Health {
	if it.health == nil {
		return it.builtin.Health(live, diags)
	}
	read := func(r results) (bool, error) {
		healthy, isBool := r.first.(lua.LBool)
		if !isBool {
			return false, fmt.Errorf("the result must be true or false, not %s", describe(r.first))
		}
		return bool(healthy), nil
	}
	var faults model.Diagnostics
	healthy, ok := run(it.health, call{object: live, root: live.Root, now: it.now}, read, &faults)
	for _, fault := range faults {
		// What a cluster shows must not stop the render of a whole fleet.
		diags.Warnf(fault.Pos, "script-failed", "%s", fault.Message).About(fault.Subject).
			Hintf("its health counts as unknown")
	}
	switch {
	case !ok:
		return kinds.Health{State: kinds.Untracked}
	case healthy:
		return kinds.Health{State: kinds.Healthy}
	default:
		return kinds.Health{State: kinds.Failed, Reason: interpretHealth + " returns false"}
	}
}
