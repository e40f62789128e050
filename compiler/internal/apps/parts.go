package apps

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build"
	"github.com/fleetc/fleetc/compiler/internal/fleet"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// A part is an app on those of its clusters that its charts cannot tell apart.
type part struct {
	app      *App
	clusters fleet.Fleet
	request  build.Request
	result   build.Result

	told    []string        // the APIs of the fleet's own CRDs that its charts know of
	assumes map[string]bool // see model.AppBuild.Assumes
}

// buildParts builds the apps that have a request. A chart is told of the CRDs that its
// cluster gets, which other charts may give. So one that has asked for an API in vain is
// built again once that is known to come, until none learns anything new.
func buildParts(ctx context.Context, builder *build.Builder, apps []App, sources []model.Document) []*part {
	first := make([][]*part, len(apps))
	parallel.Each(len(apps), func(i int) { first[i] = apps[i].parts(builder) })
	parts := slices.Concat(first...)
	for unbuilt := parts; len(unbuilt) > 0; {
		parallel.Each(len(unbuilt), func(i int) { unbuilt[i].result = builder.Build(ctx, unbuilt[i].request) })
		if !slices.ContainsFunc(parts, func(p *part) bool { return !p.result.Wishes().Empty() }) {
			break
		}
		offer := newOffer(parts, sources)
		var next []*part
		unbuilt = nil
		for _, p := range parts {
			if successors := offer.inform(p); successors != nil {
				next = append(next, successors...)
				unbuilt = append(unbuilt, successors...)
			} else {
				next = append(next, p)
			}
		}
		parts = next
	}
	return parts
}

// parts divides the app's clusters by what the inventory says of them, if it has a chart.
func (a *App) parts(builder *build.Builder) (parts []*part) {
	if a.Request == nil || len(a.Clusters) == 0 {
		return nil
	}
	if !builder.HasCharts(*a.Request) {
		return []*part{{app: a, clusters: a.Clusters, request: *a.Request}}
	}
	for _, same := range grouped(a.Clusters, func(m *fleet.Member) string { return m.Capabilities.Key() }) {
		p := &part{app: a, clusters: same, request: *a.Request}
		p.request.Cluster = same[0].Capabilities
		parts = append(parts, p)
	}
	return parts
}

// An offer is the APIs that the fleet's CRDs bring.
type offer struct {
	apis []string // sorted
	// givers has the parts that surely give each to a cluster.
	givers map[string]map[*fleet.Member][]*part
	// placed has those that go where a policy decides, which is not known yet.
	placed map[string]bool
	gives  map[*part][]string
}

func newOffer(parts []*part, sources []model.Document) *offer {
	o := &offer{givers: map[string]map[*fleet.Member][]*part{}, placed: map[string]bool{}, gives: map[*part][]string{}}
	for _, api := range kinds.Defined(sources) {
		o.placed[api] = true
	}
	scheduled := map[string]bool{}
	for _, p := range parts {
		scheduled[p.app.Name] = scheduled[p.app.Name] || p.app.Entry.Settings.Policy != nil
	}
	for _, p := range parts {
		o.gives[p] = kinds.Defined(p.result.Documents())
		for _, api := range o.gives[p] {
			if scheduled[p.app.Name] {
				o.placed[api] = true
				continue
			}
			if o.givers[api] == nil {
				o.givers[api] = map[*fleet.Member][]*part{}
			}
			for _, m := range p.clusters {
				o.givers[api][m] = append(o.givers[api][m], p)
			}
		}
	}
	o.apis = slices.AppendSeq(slices.Collect(maps.Keys(o.givers)), maps.Keys(o.placed))
	slices.Sort(o.apis)
	o.apis = slices.Compact(o.apis)
	return o
}

// maxAssumptions bounds the forms of a build, which double with each. Past it, a chart is
// told that a CRD is there, and check reports a resource that goes where that is not so.
const maxAssumptions = 4

// inform returns the parts that take the place of p, or nil if it has nothing to learn.
func (o *offer) inform(p *part) (successors []*part) {
	wished := slices.DeleteFunc(p.result.Wishes().Among(o.apis), func(api string) bool { return slices.Contains(p.told, api) })
	if len(wished) == 0 {
		return nil
	}
	newsFor := func(m *fleet.Member) []string {
		return slices.DeleteFunc(slices.Clone(wished), func(api string) bool { return !o.reaches(api, p, m) })
	}
	groups := grouped(p.clusters, func(m *fleet.Member) string { return strings.Join(newsFor(m), " ") })
	if len(groups) > 1 || len(newsFor(p.clusters[0])) > 0 {
		for _, same := range groups {
			successors = append(successors, p.knowing(same, newsFor(same[0])...))
		}
		return successors
	}
	open := slices.DeleteFunc(wished, func(api string) bool {
		_, assumed := p.assumes[api]
		return !o.placed[api] || assumed || slices.Contains(o.gives[p], api)
	})
	switch {
	case len(open) == 0:
		return nil
	case len(p.assumes) == maxAssumptions:
		return []*part{p.knowing(p.clusters, open...)}
	}
	return []*part{p.knowing(p.clusters, open[0]).assuming(open[0], true), p.knowing(p.clusters).assuming(open[0], false)}
}

// reaches reports whether a part is to be told that a cluster serves an API. A chart may
// make a CRD only if there is none. So it never hears of its own, nor of that of another
// such chart: both would then drop theirs.
func (o *offer) reaches(api string, p *part, m *fleet.Member) bool {
	return slices.ContainsFunc(o.givers[api][m], func(giver *part) bool {
		mayYield := giver.app == p.app || len(giver.result.Wishes().Among([]string{api})) > 0
		return !mayYield || !slices.Contains(o.gives[p], api)
	})
}

// knowing returns p for some of its clusters, which serve more APIs.
func (p *part) knowing(clusters fleet.Fleet, apis ...string) *part {
	next := &part{app: p.app, clusters: clusters, request: p.request, told: slices.Concat(p.told, apis), assumes: p.assumes}
	next.request.Cluster = p.request.Cluster.With(apis...)
	return next
}

func (p *part) assuming(api string, served bool) *part {
	assumes := map[string]bool{api: served}
	maps.Copy(assumes, p.assumes)
	p.assumes = assumes
	return p
}
