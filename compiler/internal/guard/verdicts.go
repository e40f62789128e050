package guard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/lock"
	"github.com/fleetc/fleetc/compiler/internal/pace"
	"github.com/fleetc/fleetc/compiler/internal/support/words"
	"github.com/fleetc/fleetc/model"
)

// A finding is those removals of one object of which the same is to be said.
type finding struct {
	model.Removal
	verdict
	moved bool // it only changes its unit
}

// A verdict is what the guard makes of one removal, beyond what the plan shows.
type verdict struct {
	step     *pace.Step // of the binding that had delivered it; nil if that is gone
	later    bool       // it is pending
	failover bool       // it is on a cluster that the step fails over from
	unsure   bool       // it has keep marks that may not have arrived
	// early is set if it needs approval while it is still pending. Once a rollout has
	// added the new clusters, nothing would show that most of the old ones are left.
	early   bool
	covered bool   // an entry approves it, whether or not it needs that
	watched bool   // the strict guard would stop it
	risk    string // why it deserves a warning, if it needs no approval
}

// stops reports whether the finding stops this render.
func (f *finding) stops() bool {
	return f.Guard != "" && !f.Approved && (!f.later || f.early && !f.failover)
}

// open reports whether a rollout will come to the finding, and no entry covers it.
func (f *finding) open() bool { return f.later && !f.failover && !f.covered && !f.LeftRunning }

// findings judges every loss, and uses the approvals that cover them.
func (g *judge) findings() (findings []*finding) {
	for _, l := range g.losses {
		findings = append(findings, g.split(l)...)
	}
	return findings
}

// split divides a loss by what there is to say about it.
func (g *judge) split(l *loss) (findings []*finding) {
	type sameness struct {
		verdict
		placement             model.ID
		cause, guard          string
		leftRunning, approved bool
	}
	facts := g.factsOf(l)
	approved := g.approvals.use(l.id, l.removed, l.pending)
	seen := map[sameness]*finding{}
	for _, c := range l.removed.Union(l.pending) {
		by := l.ownerOn(c)
		s := sameness{placement: by.Placement, cause: facts.cause(by.step, c), leftRunning: l.kept.Has(c)}
		s.step = by.step
		s.later = l.pending.Has(c)
		s.failover = by.step != nil && by.step.FailingOver.Has(c)
		if !s.leftRunning {
			s.unsure = facts.marked.Has(c)
			s.guard = facts.weigh(c, &s.verdict)
		}
		if g.AllowAll || approved.Has(c) {
			s.approved = s.guard != ""
			s.covered = true
			s.risk = ""
		}
		if seen[s] == nil {
			seen[s] = &finding{verdict: s.verdict, Removal: model.Removal{
				Object:      l.id,
				Placement:   s.placement,
				Cause:       s.cause,
				LeftRunning: s.leftRunning,
				Guard:       s.guard,
				Approved:    s.approved,
			}}
			findings = append(findings, seen[s])
		}
		seen[s].Clusters = append(seen[s].Clusters, c)
	}
	return findings
}

// facts are what is so of a loss on all its clusters. Each text is a reason to look
// twice, or "" if it does not apply.
type facts struct {
	*judge
	*loss
	exists          bool // in the sources
	strict          bool
	marked, adopted model.ClusterSet
	leftRunning     []lock.Withdrawn

	protected string
	lost      string // the same run shows that its source may have gone missing
	shrinks   string
	departs   string
}

func (g *judge) factsOf(l *loss) *facts {
	record := g.Previous.Lock.Object(l.id)
	f := &facts{
		judge:       g,
		loss:        l,
		exists:      g.inSources(l.id),
		marked:      record.Kept,
		adopted:     record.Adopted,
		leftRunning: record.LeftRunning,
	}
	f.strict = g.Sources.Config.Guard == "strict" || slices.ContainsFunc(l.owners, func(o owner) bool {
		return o.Placement.Kind == "App"
	})
	switch {
	case isOf(l.id, precious):
		f.protected = fmt.Sprintf("removing a %s can destroy data", l.id.Kind)
	case isOf(l.id, g.Sources.Config.Protect):
		f.protected = "fleetc.yaml protects the kind " + l.id.Kind
	}
	if f.exists {
		f.shrinks = g.shrinkage(l)
	} else {
		f.lost = g.lostSource(l)
	}
	switch {
	case !serves(l.id):
	case len(g.wanted[l.id]) == 0:
		f.departs = "it leaves the fleet"
	case 2*len(l.counted) > len(l.before):
		before := words.Count(len(l.before), "cluster")
		f.departs = fmt.Sprintf("it leaves %d of the %s that it was on", len(l.counted), before)
	}
	return f
}

// weigh returns why the removal from c needs approval, or "", and completes v.
func (f *facts) weigh(c *model.Cluster, v *verdict) (guard string) {
	departs := ""
	if f.counted.Has(c) {
		departs = f.departs
	}
	dangling := ""
	if !v.later {
		dangling = f.dangling(f.id, c)
	}
	v.watched = departs != "" || dangling != ""
	guard = cmp.Or(f.harm(c), f.extent(c))
	if f.strict {
		v.early = departs != ""
		guard = cmp.Or(guard, departs, dangling)
	}
	switch {
	case guard != "" && v.unsure:
		return guard + ", and no dump has shown its keep marks"
	case guard != "":
	case f.counted.Has(c) && mayOwnData(f.id):
		v.risk = "it may own data or a whole release"
	case len(f.wanted[f.id]) > 0:
		v.risk = cmp.Or(departs, dangling)
	default:
		v.risk = dangling
	}
	return guard
}

// harm says what the removal from c destroys that no copy elsewhere makes up for.
func (f *facts) harm(c *model.Cluster) string {
	inside := slices.IndexFunc(f.leftRunning, func(left lock.Withdrawn) bool { return left.Clusters.Has(c) })
	switch {
	case f.succeeded.Has(c):
		return ""
	case inside >= 0:
		return fmt.Sprintf("%s was left running, and would go with it", f.leftRunning[inside].Object)
	case f.protected != "":
		return f.protected
	case f.adopted.Has(c):
		return "it was taken over, so it was there before fleetc"
	default:
		return ""
	}
}

// extent says why an unreplaced removal from c looks like part of a slip.
func (f *facts) extent(c *model.Cluster) string {
	switch {
	case !f.counted.Has(c):
		return ""
	case c.Retired:
		return "the cluster left the inventory"
	case f.gets[c] <= 0:
		return "that empties the cluster"
	case f.loses[c] > 10 && 4*f.loses[c] > f.had[c]:
		return "the cluster loses more than a quarter of its objects"
	default:
		return cmp.Or(f.shrinks, f.lost)
	}
}

// shrinkage catches what a label typo looks like: an object that is still in the
// sources, and suddenly fits far fewer clusters.
func (g *judge) shrinkage(l *loss) string {
	excused := len(l.removed) + len(l.pending) - len(l.counted)
	// A new cluster that stands in for an excused one cannot make up for another too.
	standIns := min(len(l.relieved), len(g.wanted[l.id].Minus(l.before)))
	before := len(l.before) - excused + standIns
	after := min(len(g.now[l.id]), len(g.wanted[l.id]))
	if 4*after >= 3*before {
		return ""
	}
	return fmt.Sprintf("it is still in the sources, but goes from %s to %d", words.Count(before, "cluster"), after)
}

// cause says why the step that had put the object on c no longer does.
func (f *facts) cause(s *pace.Step, c *model.Cluster) string {
	withholds := func(w model.Withholding) bool { return w.Object == f.id && w.Clusters.Has(c) }
	switch {
	case c.Retired:
		return "the cluster left the inventory"
	case !f.exists && !idle(s):
		return "it is no longer in the sources"
	case s == nil:
		return "no policy places it any more"
	case !s.Targets.Has(c):
		return cmp.Or(s.Cause, "the placement no longer chooses the cluster")
	case slices.ContainsFunc(s.Withheld, withholds):
		return "an override withholds it"
	default:
		return "the placement no longer selects it"
	}
}
