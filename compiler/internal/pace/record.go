package pace

import (
	"maps"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/model"
)

// progress is what a step adds to its decision in the lock.
type progress struct {
	waiting   model.ClusterSet // as in lock.Binding
	rolling   bool             // a rolling update is under way
	towards   string
	absent    model.ClusterSet // as in lock.Binding
	timers    lock.Timers
	withdrawn []lock.Withdrawn
	revision  string
	snapshot  int64

	stays    []stay
	approved map[model.ID]string // the content that requests are bound to from now on

	declined map[model.ID]model.ClusterSet // what a dump shows to be another's
	adopted  map[model.ID]model.ClusterSet
	drifted  map[model.ID]model.ClusterSet
	unseen   map[model.ID][]lock.Unseen
	runs     map[model.ID]*lock.Run
	stored   []*model.Blob // new content that the lock names
}

// record returns what the lock is to remember of the step.
func (s *Step) record() *lock.Binding {
	delivered := make(map[model.ID]model.ClusterSet, len(s.Deliveries))
	var stranded model.ClusterSet
	for _, d := range s.Deliveries {
		delivered[d.ID] = d.Clusters
		stranded = stranded.Union(s.Stranded.Intersect(d.Clusters))
	}
	if s.Frozen && s.Previous.Placement != (model.ID{}) {
		record := *s.Previous
		record.Delivered = delivered
		return &record
	}
	return &lock.Binding{
		Placement: s.Placement.ID,
		Decision:  s.Choice,
		Delivered: delivered,
		Inputs:    s.Inputs,
		Withdrawn: s.withdrawn,
		Stranded:  stranded,
		Waiting:   s.waiting,
		Displaced: s.Displaced,
		Ties:      s.Previous.Ties,
		Paced:     s.rolling,
		Towards:   s.towards,
		Absent:    s.absent,
		Timers:    slices.Concat(s.Timers, s.timers),
		Evictions: s.Evictions,
		Barred:    s.Barred,
		Revision:  s.revision,
		Snapshot:  s.snapshot,
	}
}

// Records are the parts of the new lock that the steps decide.
type Records struct {
	Bindings map[model.ID]*lock.Binding
	Objects  map[model.ID]*lock.Object
	Runs     map[model.ID]*lock.Run
	Refused  map[model.ID]model.ClusterSet
	Approved map[model.ID]string
	Stored   []*model.Blob // content that they name, and the previous output may lack
}

func collect(in *read.Inputs, steps []*Step, outputs []*model.Output, left map[model.ID][]lock.Withdrawn) Records {
	r := Records{
		Bindings: make(map[model.ID]*lock.Binding, len(steps)),
		Objects:  make(map[model.ID]*lock.Object, len(outputs)),
		Runs:     map[model.ID]*lock.Run{},
		Refused:  stillRefused(in, outputs),
		Approved: boundRequests(in),
	}
	for _, o := range outputs {
		marked := kept(o)
		r.Objects[o.ID] = &lock.Object{
			Kept:        marked,
			KeptUnseen:  marked.Minus(SurelyKept(in, o.ID, marked)),
			LeftRunning: left[o.ID],
			Adopted:     in.Previous.Lock.Object(o.ID).Adopted.Intersect(o.Clusters),
		}
	}
	for _, s := range steps {
		r.Bindings[s.Key] = s.record()
		r.Stored = append(r.Stored, s.stored...)
		maps.Copy(r.Runs, s.runs)
		maps.Copy(r.Approved, s.approved)
		for id, clusters := range s.declined {
			note(&r.Refused, id, clusters)
		}
		for _, d := range s.Deliveries {
			object := r.Objects[d.ID]
			object.Adopted = object.Adopted.Union(s.adopted[d.ID].Intersect(d.Clusters))
			object.Drifted = object.Drifted.Union(s.drifted[d.ID])
			for _, unseen := range s.unseen[d.ID] {
				object.Unseen = lock.AddUnseen(object.Unseen, unseen)
			}
		}
	}
	return r
}
