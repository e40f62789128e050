package pace

import (
	"fmt"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/kube/live"
	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// takeOver judges each object that is not ours yet. One that exists and may not
// be taken over is left out. Where that cannot be known and would matter, the
// whole binding waits: half an application is worse than an old one.
func (s *step) takeOver() {
	careful := s.Strategy.TakeOver == bind.Never || s.Strategy.TakeOver == bind.IfNoDiff
	if !careful && !s.in.Observed.Given() && len(s.in.Previous.Lock.Refused) == 0 {
		return
	}
	var unknown, refused []*model.Cluster
	var leftOut map[model.ID]model.ClusterSet
	for _, d := range s.Deliveries {
		first := len(s.Findings)
		for _, v := range d.Variants {
			var adopted, declined model.ClusterSet
			for _, c := range v.Clusters.Minus(s.in.Previous.Delivered()[d.ID]).Minus(s.Previous.HandedOver) {
				switch observed, known := s.in.Observed.Live(d.ID, c); {
				case !known && careful:
					unknown = append(unknown, c)
				case !known && s.remembersRefusal(d.ID, v, c):
					declined = append(declined, c)
				case observed == nil:
				case s.mayTakeOver(v.Blob, observed, c):
					adopted = append(adopted, c)
				default:
					declined = append(declined, c)
				}
			}
			note(&s.adopted, d.ID, adopted)
			note(&leftOut, d.ID, declined)
			refused = append(refused, declined...)
		}
		s.warn(d, s.Findings[first:])
	}
	s.restrict(func(id model.ID) model.ClusterSet { return leftOut[id] })
	s.refused = model.NewClusterSet(refused...)
	if !careful {
		s.declined = leftOut // a careful strategy waits for a dump each time
	}
	if len(unknown) > 0 {
		s.holdUnknown(model.NewClusterSet(unknown...))
	}
}

func (s *step) holdUnknown(clusters model.ClusterSet) {
	s.hold(model.Hold{
		Clusters: clusters,
		Reason:   model.HeldUnknown,
		WaitsFor: "a dump that shows whether its objects exist there already",
	})
	p := s.Placement
	s.diags.Warnf(p.Pos, "cluster-unknown", "%s waits on %s: whenToTakeOver needs to know what is there",
		p.ID, words.Clusters(clusters)).
		About(p.ID).
		Hintf("run fleetc observe --observed DIR, and pass the same flag here")
}

// remembersRefusal reports whether an earlier dump has shown that the object may not be
// taken over on c, and if so records a finding.
func (s *step) remembersRefusal(id model.ID, v model.Variant, c *model.Cluster) bool {
	heedless := s.Strategy.TakeOver == bind.Overwrite || s.Strategy.CoOwn
	if heedless || !s.in.Previous.Lock.Refused[id].Has(c) {
		return false
	}
	s.Findings = append(s.Findings, model.Finding{
		Cluster: c,
		Object:  id,
		Version: model.NewObject(s.root(v)).Version,
		Reason:  model.NotTakenOver,
		Message: "it was another's when the cluster was last observed",
	})
	return true
}

// stillRefused returns the lock's refusals that no dump or delivery has overtaken.
func stillRefused(in *read.Inputs, outputs []*model.Output) (refused map[model.ID]model.ClusterSet) {
	for id, clusters := range in.Previous.Lock.Refused {
		if o := findOutput(outputs, id); o != nil {
			clusters = clusters.Minus(o.Clusters)
		}
		note(&refused, id, clusters.Filter(func(c *model.Cluster) bool {
			_, known := in.Observed.Live(id, c)
			return !known && !c.Retired && in.Catalog.Lookup(id) != nil
		}))
	}
	return refused
}

// mayTakeOver reports whether an object that exists may be overwritten. If not, it records a finding.
func (s *step) mayTakeOver(blob *model.Blob, observed *model.Object, c *model.Cluster) bool {
	strategy := s.Strategy
	owner := live.ForeignOwner(observed)
	managed := observed.Root.Get("metadata", "labels", "karmada.io/managed").AsString() == "true"
	switch {
	case strategy.TakeOver == bind.Overwrite:
	case strategy.TakeOver == bind.Abort && managed:
		// The hub that fleetc replaces has put it there, so it is no conflict.
	case strategy.TakeOver == bind.Abort:
		s.report(c, observed, model.NotTakenOver, "it exists, and conflictResolution is Abort", nil)
		return false
	case strategy.TakeOver == bind.Never:
		s.report(c, observed, model.NotTakenOver, "it exists, and whenToTakeOver is Never", nil)
		return false
	case owner != "" && !strategy.CoOwn:
		s.report(c, observed, model.FailedToTakeOver, "it is owned by "+owner+", and allowCoOwnership is not set", nil)
		return false
	case strategy.TakeOver == bind.IfNoDiff:
		if differences := s.compare(blob, observed, c, strategy.FullComparison); len(differences) > 0 {
			const message = "it exists and differs, and whenToTakeOver is IfNoDiff"
			s.report(c, observed, model.FailedToTakeOver, message, differences)
			return false
		}
	}
	return true
}

func (s *step) compare(blob *model.Blob, observed *model.Object, c *model.Cluster, full bool) []model.Difference {
	options := live.Options{Full: full, CRD: s.in.Observed.CRD(observed.ID, c)}
	return live.Compare(s.in.Previous.Root(blob), observed.Root, options)
}

func (s *step) report(
	c *model.Cluster, o *model.Object, reason model.FindingReason, message string, differences []model.Difference,
) {
	s.Findings = append(s.Findings, model.Finding{
		Cluster:     c,
		Object:      o.ID,
		Version:     o.Version,
		Reason:      reason,
		Message:     message,
		Differences: differences,
		Observed:    s.in.Observed.Dump(c).Time,
	})
}

// warn reports the findings about one object, once for each message.
func (s *step) warn(d *model.Delivery, findings []model.Finding) {
	pos := s.Placement.Pos
	if d.Source != nil {
		pos = d.Source.Pos()
	}
	for i, f := range findings {
		same := func(other model.Finding) bool { return other.Message == f.Message }
		if slices.ContainsFunc(findings[:i], same) {
			continue
		}
		var clusters []*model.Cluster
		for _, other := range findings[i:] {
			if same(other) {
				clusters = append(clusters, other.Cluster)
			}
		}
		var diag *model.Diagnostic
		switch where := words.Clusters(model.NewClusterSet(clusters...)); f.Reason {
		case model.FoundDrifts:
			diag = s.diags.Warnf(pos, "drifted", "%s was edited on %s, and is left alone until its source changes",
				d.ID, where)
		case model.NotTakenOver, model.FailedToTakeOver:
			diag = s.diags.Warnf(pos, "not-taken-over", "%s is left out of %s: %s", d.ID, where, f.Message)
		default:
			continue
		}
		diag.About(s.Placement.ID)
		if len(f.Differences) > 0 {
			diag.Hint = describe(f)
		}
	}
}

func describe(f model.Finding) string {
	var paths []string
	for _, d := range f.Differences {
		paths = append(paths, d.Path)
	}
	where := words.Some(slices.Compact(paths))
	return fmt.Sprintf("on %s it differs at %s; fleetc status -o yaml has the values", f.Cluster.Name, where)
}

// reportDiff compares every object, and delivers nothing new.
func (s *step) reportDiff() {
	for _, d := range s.Deliveries {
		for _, v := range d.Variants {
			for _, c := range v.Clusters {
				s.reportDiffOn(c, d.ID, v)
			}
		}
	}
	everywhere := s.Targets.Union(s.Previous.Clusters().Intersect(s.in.Fleet.All)).Minus(s.Evicted)
	s.hold(model.Hold{
		Clusters: everywhere,
		Reason:   model.HeldReportOnly,
		WaitsFor: "an applyStrategy other than ReportDiff",
	})
	s.diags.Notef(s.Placement.Pos, "report-only", "%s is under ReportDiff, so it delivers nothing new", s.Placement.ID).
		About(s.Placement.ID).Hintf("fleetc status --observed DIR lists the differences")
}

func (s *step) reportDiffOn(c *model.Cluster, id model.ID, v model.Variant) {
	switch observed, known := s.in.Observed.Live(id, c); {
	case !known:
	case observed == nil:
		whole := []model.Difference{{Path: "/", Source: "(the whole object)"}}
		s.report(c, model.NewObject(s.root(v)), model.FoundDiff, "it does not exist", whole)
	default:
		if differences := s.compare(v.Blob, observed, c, s.Strategy.FullComparison); len(differences) > 0 {
			s.report(c, observed, model.FoundDiff, "it differs", differences)
		}
	}
}
