package diff

import (
	"context"
	"slices"
	"sync"

	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// An object is all that happens to one identity.
type object struct {
	model.ID
	output *model.Output // nil if no cluster gets it any more
	files  []file

	leaves, arrives model.ClusterSet
	edits           []spread // where it stays
	// counts has the replica counts that change where the object stays, and lost
	// those of the copies that leave.
	counts, lost []spread

	arrivals []arrival
	isNew    bool // no cluster had it
	sample   model.Sample
}

// A reading is what one file shows.
type reading struct {
	id    model.ID
	edits []edit
	count *edit // of the replicas, which is not among edits
}

// readObjects parses the files, and sorts what they show by object.
func (c *comparison) readObjects(ctx context.Context, files []file) error {
	byPath := map[string]*model.Output{}
	byID := map[model.ID]*model.Output{}
	for _, o := range c.plan.Outputs {
		byPath[o.Path] = o
		byID[o.ID] = o
	}
	parser := newParser(files)
	readings, err := each(ctx, files, func(f file) (reading, error) { return c.read(parser, f, byPath[f.path]) })
	if err != nil {
		return err
	}
	var objects groups[model.ID, *object]
	for i, r := range readings {
		o := *objects.at(r.id, &object{ID: r.id, output: byID[r.id]})
		o.add(files[i], r)
	}
	c.objects = objects.list
	slices.SortFunc(c.objects, func(a, b *object) int { return a.Compare(b.ID) })
	_, err = each(ctx, c.objects, func(o *object) (struct{}, error) {
		o.leaves = c.fleet.where(o.files, file.leaves)
		o.arrives = c.fleet.where(o.files, file.arrives)
		return struct{}{}, c.readArrivals(o)
	})
	return err
}

func (f file) leaves() bool  { return f.after == nil }
func (f file) arrives() bool { return f.before == nil }

func (o *object) add(f file, r reading) {
	o.files = append(o.files, f)
	if r.count != nil && f.leaves() {
		o.lost = append(o.lost, spread{*r.count, f.on})
	} else if r.count != nil {
		o.counts = append(o.counts, spread{*r.count, f.on})
	}
	for _, e := range r.edits {
		o.edits = append(o.edits, spread{e, f.on})
	}
}

// A parser parses each distinct blob once. It keeps only those that several files
// have, so that a change to every variant of a large fleet does not fill the memory.
type parser map[model.Hash]func() (*model.Value, error)

func newParser(files []file) parser {
	shared := parser{}
	seen := map[model.Hash]bool{}
	for _, f := range files {
		for _, blob := range []*model.Blob{f.before, f.after} {
			if blob == nil {
				continue
			}
			if seen[blob.Hash] && shared[blob.Hash] == nil {
				shared[blob.Hash] = sync.OnceValues(func() (*model.Value, error) { return parse(blob) })
			}
			seen[blob.Hash] = true
		}
	}
	return shared
}

func (shared parser) parse(blob *model.Blob) (*model.Value, error) {
	if blob != nil && shared[blob.Hash] != nil {
		return shared[blob.Hash]()
	}
	return parse(blob)
}

// parse returns nil for no file, and for one that holds no object, as a hand edit may leave.
func parse(blob *model.Blob) (*model.Value, error) {
	if blob == nil {
		return nil, nil
	}
	data, err := blob.Bytes()
	root, _ := yaml.ParseValue(data)
	if root.Get("kind").AsString() == "" || root.Get("metadata", "name").AsString() == "" {
		root = nil
	}
	return root, err
}

// read compares the sides of a file. output is the object that the plan has at its path.
func (c *comparison) read(shared parser, f file, output *model.Output) (reading, error) {
	stays := !f.arrives() && !f.leaves()
	onlyChangesUnit := stays && f.before.Hash == f.after.Hash
	if output != nil && (f.arrives() || onlyChangesUnit) {
		return reading{id: output.ID}, nil
	}
	r := reading{id: model.ID{Kind: "File", Name: f.path}}
	before, err := shared.parse(f.before)
	if err != nil {
		return r, err
	}
	after, err := shared.parse(f.after)
	if err != nil {
		return r, err
	}
	switch {
	case output != nil && !f.leaves():
		r.id = output.ID
	case before != nil:
		r.id = model.NewObject(before).ID
	}
	switch {
	case f.leaves():
		if count := replicas(before); count != "" {
			r.count = &edit{before: count, after: "0"}
		}
	case before == nil || after == nil:
		r.edits = []edit{{op: model.FileRewritten}}
	default:
		r.edits, err = c.compareFiles(r.id, f.on[0], before, after)
		if c.from != nil && replicas(before) != replicas(after) {
			r.edits = withoutCount(r.edits, after)
			r.count = &edit{before: replicas(before), after: replicas(after)}
		}
	}
	return r, err
}

func replicaKey(root *model.Value) string {
	o := model.NewObject(root)
	return kinds.ReplicaKey(o.Group, o.Kind)
}

// replicas returns the object's count, or "" if it gives none.
func replicas(root *model.Value) string {
	if count := (secret.Redactor{}).Value(root, "spec", replicaKey(root)); count.Is(model.Number) {
		return count.Text
	}
	return ""
}

// withoutCount leaves out the edit to the replica count, which a move tells.
func withoutCount(edits []edit, root *model.Value) []edit {
	count := root.Get("spec", replicaKey(root))
	if count != nil && replicas(root) == "" {
		return edits // it has become something else than a number
	}
	return slices.DeleteFunc(edits, func(e edit) bool { return e.field == "spec."+replicaKey(root) })
}
