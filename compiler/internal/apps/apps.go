// Package apps works out what each entry of apps in fleetc.yaml gives each cluster.
//
// It first finds every cluster's inputs: a revision, a folder or a chart, values
// and variables. It then builds each distinct input once, on all cores. Which
// clusters get an app that has a policy is decided later, so the faults of a build
// stay with it.
package apps

import (
	"context"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/cache"
	"github.com/fleetc/fleetc/compiler/internal/build/vendored"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/support/parallel"
	"github.com/fleetc/fleetc/model"
)

// Env is what apps are built from and with. Its functions are called concurrently.
type Env struct {
	Repo     *repo.Repo
	Clusters []*model.Cluster
	Cache    *cache.Store
	Copies   *vendored.Copies
	// CheckCharts renders each chart twice, and warns of what differs.
	CheckCharts bool

	// Read returns the objects of the file, plain folder or kustomization at a real path.
	Read func(r *repo.Repo, path string, diags *model.Diagnostics) []model.Document
	// Hidden reports whether a wildcard is to pass over a path.
	Hidden func(path string) bool
	// OpenRef returns the repository's root at a git revision.
	OpenRef func(ref string) (files fs.FS, isBranch bool, err error)
}

type loader struct {
	Env
	members   []*member // sorted by name
	now       *tree
	revisions parallel.Memo[string, revision]
	built     parallel.Memo[buildKey, *built]
}

// A share is the part that an entry has in one app.
type share struct {
	app   string
	entry *entry
	// selected are the clusters for which the entry counts.
	selected []*member
	// matched names those and the ones that earlier entries take.
	matched []string
	// places has, by the name of a cluster, the first of the entry's paths that exists.
	places map[string]*place
	builds []model.AppBuild
}

// Load returns the apps, in the order of their names.
func (c Config) Load(ctx context.Context, env Env, diags *model.Diagnostics) []model.App {
	l := &loader{Env: env, now: &tree{Repo: env.Repo, hidden: env.Hidden}}
	for _, cluster := range env.Clusters {
		l.members = append(l.members, newMember(cluster, c.vars))
	}
	slices.SortFunc(l.members, func(a, b *member) int { return strings.Compare(a.Name, b.Name) })

	shares := slices.Concat(parallel.Map(c.entries, diags, l.shares)...)
	byApp := map[string][]*share{}
	for _, s := range shares {
		s.matched = names(s.selected)
		s.yieldTo(byApp[s.app], diags)
		byApp[s.app] = append(byApp[s.app], s)
	}

	for _, e := range c.entries {
		for _, s := range l.unreached(e) {
			if byApp[s.app] == nil {
				s.selected = l.selectedBy(e)
				byApp[s.app] = []*share{s} // so that the dialect warns of it
			}
		}
	}

	jobs := slices.Concat(parallel.Map(shares, diags, l.jobs)...)
	builds := parallel.Map(jobs, diags, func(j *job, _ *model.Diagnostics) []model.AppBuild { return l.run(ctx, j) })
	for i, j := range jobs {
		j.share.builds = append(j.share.builds, builds[i]...)
	}

	var apps []model.App
	for _, name := range slices.Sorted(maps.Keys(byApp)) {
		app := model.App{Name: name}
		for _, s := range byApp[name] {
			entry := model.AppEntry{Root: s.entry.root, Clusters: names(s.selected), Builds: s.builds}
			entry.Matched = s.matched
			app.Entries = append(app.Entries, entry)
		}
		apps = append(apps, app)
	}
	return apps
}

// yieldTo gives up the clusters that earlier entries of the app select.
func (s *share) yieldTo(earlier []*share, diags *model.Diagnostics) {
	if len(earlier) == 0 || len(s.selected) == 0 {
		return
	}
	taken := map[*member]bool{}
	for _, other := range earlier {
		for _, m := range other.selected {
			taken[m] = taken[m] || !other.entry.scheduled
		}
	}
	s.selected = slices.DeleteFunc(slices.Clone(s.selected), func(m *member) bool { return taken[m] })
	if len(s.selected) == 0 && s.entry.name != "" {
		diags.Warnf(s.entry.root.Pos, "unused-entry", "this entry of %s counts for no cluster: earlier ones select them all", s.app).
			See(earlier[0].entry.root.Pos, "the first is here").
			Hintf("put the entry for the fewest clusters first")
	}
}

func names(members []*member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.Name
	}
	return names
}
