package convert

import (
	"cmp"
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/source"
	"github.com/fleetc/fleetc/model"
)

const (
	fluxKustomize = "kustomize.toolkit.fluxcd.io"
	fluxSource    = "source.toolkit.fluxcd.io"
	fluxSystem    = "flux-system"
	// fluxComponents is the file in which flux bootstrap puts Flux itself.
	fluxComponents = "gotk-components.yaml"
)

// Flux imports the repository at dir. Each folder that one of the globs matches is
// the path that a cluster's Flux was bootstrapped at.
//
// Each Flux Kustomization becomes an app. One that cannot be carried over stays what
// it is, an object on the cluster, and Flux goes on applying it.
func Flux(ctx context.Context, dir string, globs []string, opts source.Options) *Import {
	im := &Import{}
	repo, err := openRepository(ctx, dir, opts)
	if err != nil {
		im.Diagnostics.Errorf(model.Pos{}, "unreadable", "%v", err)
		return im
	}
	defer repo.close()
	builder := &fluxBuilder{repository: repo, built: map[string]*fluxBuild{}}
	clusters := findClusters(repo, globs, &im.Diagnostics)
	for _, c := range clusters {
		c.builder = builder
		c.diags = &im.Diagnostics
		c.follow()
	}
	if im.Diagnostics.Has(model.Error) {
		return im.finish()
	}
	if !slices.ContainsFunc(clusters, func(c *fluxCluster) bool { return len(c.apps()) > 0 }) {
		im.Diagnostics.Errorf(repo.start(clusters[0].dir), "not-imported", "there is nothing to import but Flux itself").
			Hintf("--clusters names the folders that flux bootstrap was given as --path")
		return im.finish()
	}
	writeFlux(im, clusters)
	im.today = fluxToday(clusters)
	im.steps = fluxSteps(clusters)
	return im.finish()
}

// A fluxCluster is a cluster, and the Kustomizations that Flux runs there.
type fluxCluster struct {
	name, dir string
	builder   *fluxBuilder
	diags     *model.Diagnostics

	all     []*kustomization // the root first, and each before those that it applies
	byID    map[model.ID]*kustomization
	objects map[model.ID]*model.Value // all that those apply
}

// A kustomization is one of Flux's.
type kustomization struct {
	model.ID
	spec    *model.Value // with its parent's variables filled in
	written *model.Value // for positions
	parent  *kustomization

	// The rest is set if it is carried over.
	*fluxBuild
	variables
	applies []*model.Object // each of its build's objects, as Flux applies it
}

// at returns where a field of the spec is written, or else the object.
func (k *kustomization) at(key string) model.Pos {
	return cmp.Or(k.written.Get("spec").KeyPos(key), k.written.Pos)
}

func findClusters(repo *repository, globs []string, diags *model.Diagnostics) (clusters []*fluxCluster) {
	var dirs []string
	for _, glob := range globs {
		matches, _ := fs.Glob(repo, path.Clean(filepath.ToSlash(glob))) // a malformed one matches nothing
		matches = slices.DeleteFunc(matches, func(match string) bool {
			info, err := fs.Stat(repo, match)
			return err != nil || !info.IsDir()
		})
		if len(matches) == 0 {
			diags.Errorf(model.Pos{}, "invalid-option", "--clusters: no folder of %s matches %s", repo.dir, glob).
				Hintf("name the folders that flux bootstrap was given as --path, from the top of the repository")
		}
		dirs = append(dirs, matches...)
	}
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	for i, name := range shortNames(dirs) {
		if problems := validation.IsDNS1123Subdomain(name); len(problems) > 0 {
			diags.Errorf(repo.start(dirs[i]), "invalid-name", "%q cannot name a cluster: %s", name, problems[0])
		}
		clusters = append(clusters, &fluxCluster{name: name, dir: dirs[i]})
	}
	return clusters
}

// shortNames names each folder by as few of its last parts as tell all of them apart.
func shortNames(dirs []string) []string {
	names := make([]string, len(dirs))
	for depth := 1; ; depth++ {
		deepest := true
		for i, dir := range dirs {
			parts := strings.Split(dir, "/")
			deepest = deepest && depth >= len(parts)
			names[i] = slug(strings.Join(parts[max(0, len(parts)-depth):], "-"))
		}
		if deepest || len(slices.Compact(slices.Sorted(slices.Values(names)))) == len(names) {
			return names
		}
	}
}

// slug spells a folder's name as a Kubernetes name.
func slug(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "-", " ", "-").Replace(name))
}
