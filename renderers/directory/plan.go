package directory

import (
	"fmt"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/internal/layout"
)

// A plan is the steps from one tree to another. A folder that only one of the
// two has is a single step.
type plan struct {
	steps   journal
	content []model.Entry // what each step puts in place
}

func newPlan(old contents, next *model.Tree) (*plan, error) {
	state, err := layout.Top(next.State)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", model.StateDir, err)
	}
	for _, e := range state {
		if reserved(e.Name) {
			return nil, fmt.Errorf("%s/%s is reserved for writing the folder", model.StateDir, e.Name)
		}
	}
	p := &plan{}
	if err := p.compareDirs(model.StateDir, old.tree.State, state); err != nil {
		return nil, err
	}
	folders, err := layout.Clusters(model.ClustersDir, next.Clusters, old.strays)
	if err != nil {
		return nil, err
	}
	if err := p.compareDirs(model.ClustersDir, old.tree.Clusters, folders); err != nil {
		return nil, err
	}
	if err := p.compareDirs(model.UnitsDir, old.tree.Units, nil); err != nil {
		return nil, err
	}
	// The lock goes last, so that it never describes files that are yet to come.
	return p, p.compare(model.LockFile, model.Entry{Blob: old.tree.Lock}, model.Entry{Blob: next.Lock})
}

func (p *plan) compare(path string, before, after model.Entry) error {
	switch {
	case before.Hash() == after.Hash():
		return nil
	case before.Dir != nil && after.Dir != nil:
		entries, err := layout.Entries(after.Dir)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return p.compareDirs(path, before.Dir, entries)
	default:
		p.steps = append(p.steps, step{path: path, remove: after.Blob == nil && after.Dir == nil})
		p.content = append(p.content, after)
		return nil
	}
}

func (p *plan) compareDirs(path string, before *model.Dir, after []model.Entry) error {
	olds, err := before.Entries()
	if err != nil {
		return err
	}
	stays := make(map[string]bool, len(after))
	for _, e := range after {
		stays[e.Name] = true
	}
	// Removals go first: where case is ignored, Old.yaml and old.yaml are one file.
	for _, old := range olds {
		if !stays[old.Name] {
			if err := p.compare(path+"/"+old.Name, old, model.Entry{}); err != nil {
				return err
			}
		}
	}
	for _, e := range after {
		old, err := before.Find(e.Name)
		if err != nil {
			return err
		}
		if err := p.compare(path+"/"+e.Name, old, e); err != nil {
			return err
		}
	}
	return nil
}
