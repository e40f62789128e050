package diff

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/layout"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/agent"
)

// differingUnits returns the units of a cluster that differ, and what changes in how
// an agent syncs those that stay.
func (c *comparison) differingUnits(cluster pair) (pairs []pair, err error) {
	olds, err := model.UnitFolders(cluster.before.Dir)
	if err != nil {
		return nil, err
	}
	if len(olds) == 1 && olds[0].Name == "" {
		pairs = append(pairs, pair{before: olds[0]})
		cluster.before = model.Entry{}
	}
	entries, err := differingEntries(cluster)
	if err != nil {
		return nil, err
	}
	var lists []pair
	for _, p := range entries {
		if !p.isFile() && p.path != model.FluxDir {
			pairs = append(pairs, pair{unit: p.path, before: p.before, after: p.after})
			continue
		}
		files, err := differingFiles(p)
		if err != nil {
			return nil, err
		}
		lists = append(lists, files...)
	}
	explained := false // by a change that only the other agent would see
	for _, list := range lists {
		changed, err := differingSyncs(list, cluster)
		if err != nil {
			return nil, err
		}
		if c.agentReads(list.path) {
			pairs = append(pairs, changed...)
		} else if len(changed) > 0 {
			explained = true
		}
	}
	// The other files only list the units, so alone they are a hand edit, unless they are new.
	root, err := cluster.before.Dir.Find(model.FluxDir)
	if len(pairs) == 0 && !explained && root.Dir != nil && cluster.after.Dir != nil {
		return lists, err
	}
	return pairs, err
}

// agentReads reports whether a file that lists units is for an agent that the fleet may run.
func (c *comparison) agentReads(list string) bool {
	if list == model.ArgoCDFile {
		return c.plan.Agent != agent.Flux
	}
	return c.plan.Agent != agent.ArgoCD
}

// differingSyncs returns the Kustomizations or Applications that change, of the units that
// have objects on both sides: that is how a new order or a new setting shows.
func differingSyncs(list, cluster pair) (pairs []pair, err error) {
	if list.before.Blob == nil || list.after.Blob == nil {
		return nil, nil
	}
	olds, err := syncsOf(list.path, list.before.Blob)
	if err != nil {
		return nil, err
	}
	news, err := syncsOf(list.path, list.after.Blob)
	for _, unit := range slices.Sorted(maps.Keys(news)) {
		changes := olds[unit] != "" && olds[unit] != news[unit]
		if !changes {
			continue
		}
		was, _ := cluster.before.Dir.Find(unit) // both folders are loaded
		is, _ := cluster.after.Dir.Find(unit)
		if !hasObjects(was.Dir) || !hasObjects(is.Dir) {
			continue
		}
		after := model.NewBlob([]byte(news[unit]))
		root, _ := parse(after) // it is in memory
		pairs = append(pairs, pair{
			path:   layout.Path(model.NewObject(root).ID),
			before: model.Entry{Blob: model.NewBlob([]byte(olds[unit]))},
			after:  model.Entry{Blob: after},
		})
	}
	return pairs, err
}

func hasObjects(unit *model.Dir) bool {
	entries, _ := unit.Entries() // a failure to read shows where the unit's own files are compared
	return slices.ContainsFunc(entries, func(e model.Entry) bool { return e.Dir != nil })
}

var kustomizationHead = regexp.MustCompile(`\n  (name: .+\n)  namespace: .+\n  annotations:\n    fleetc.dev/path: .+/(.+)\n`)

// syncsOf returns, by unit, the text of each object that a file has for the units. Their
// names lack the cluster, so that one change to many clusters is told once.
func syncsOf(name string, blob *model.Blob) (map[string]string, error) {
	data, err := blob.Bytes()
	documents := map[string]string{}
	if name == model.ArgoCDFile {
		const application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s}\nspec: %s\n"
		list, _ := yaml.ParseValue(data) // only a hand edit is at fault, and then the whole file is shown
		for _, item := range list.AsList() {
			documents[item.Get("unit").AsString()] = fmt.Sprintf(application, item.Get("unit"), item.Get("spec"))
		}
		return documents, err
	}
	var names []string
	for document := range strings.SplitSeq(string(data), "---\n") {
		if head := kustomizationHead.FindStringSubmatch(document); head != nil {
			documents[head[2]] = document
			names = append(names, head[1], "name: "+agent.UnitPrefix+head[2]+"\n")
		}
	}
	withoutCluster := strings.NewReplacer(names...)
	for unit, document := range documents {
		documents[unit] = withoutCluster.Replace(document)
	}
	return documents, err
}

// joinAcrossUnits makes one file of two where an object leaves one unit of a
// cluster and arrives in another.
func joinAcrossUnits(files []file) (joined []file) {
	var paths groups[string, []file]
	for _, f := range files {
		if f.before != nil && f.after != nil {
			joined = append(joined, f)
			continue
		}
		same := paths.at(f.path, nil)
		*same = append(*same, f)
	}
	for _, same := range paths.list {
		joined = append(joined, joinPath(same)...)
	}
	return joined
}

// joinPath takes the files of one path, each of which either leaves or arrives.
func joinPath(files []file) []file {
	type sides struct{ leaving, arriving *file }
	byCluster := map[*model.Cluster]sides{}
	var clusters []*model.Cluster
	for i, f := range files {
		clusters = append(clusters, f.on...)
		for _, c := range f.on {
			s := byCluster[c]
			if f.after == nil {
				s.leaving = &files[i]
			} else {
				s.arriving = &files[i]
			}
			byCluster[c] = s
		}
	}
	var joined groups[sides, file]
	for _, c := range model.NewClusterSet(clusters...) {
		s := byCluster[c]
		f := joined.at(s, file{path: files[0].path})
		f.on = append(f.on, c)
		if s.leaving != nil {
			f.before = s.leaving.before
			f.oldUnit = s.leaving.oldUnit
		}
		if s.arriving != nil {
			f.after = s.arriving.after
			f.newUnit = s.arriving.newUnit
		}
	}
	return joined.list
}

// regroups reports whether the object stays on the clusters, in another unit.
func (f file) regroups() bool { return f.before != nil && f.after != nil && f.oldUnit != f.newUnit }

func (c *comparison) listRegroupings() {
	type change struct{ from, to string }
	type story struct {
		change
		on setKey
	}
	var stories groups[story, model.Regrouping]
	for _, o := range c.objects {
		var changes groups[change, []file]
		for _, f := range o.files {
			if f.regroups() {
				same := changes.at(change{f.oldUnit, f.newUnit}, nil)
				*same = append(*same, f)
			}
		}
		for _, same := range changes.list {
			on := c.fleet.where(same, file.regroups)
			first := model.Regrouping{On: c.fleet.reach(on), From: same[0].oldUnit, To: same[0].newUnit}
			r := stories.at(story{change{first.From, first.To}, keyOf(on)}, first)
			r.Objects = append(r.Objects, o.ID)
		}
	}
	c.diff.Regroupings = stories.list
}

// withUnits returns the sorted names, with those of the units that have the object
// on any of the clusters, or had it where it leaves.
func (o *object) withUnits(names []string, clusters model.ClusterSet) []string {
	for _, f := range o.files {
		name := f.newUnit
		if f.after == nil {
			name = f.oldUnit
		}
		i, known := slices.BinarySearch(names, name)
		if name != "" && !known && len(f.on.Intersect(clusters)) > 0 {
			names = slices.Insert(names, i, name)
		}
	}
	return names
}
