package source

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/fleetc/fleetc/compiler/internal/apps"
	"github.com/fleetc/fleetc/compiler/internal/build"
	"github.com/fleetc/fleetc/compiler/internal/fleet"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/repo/pattern"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// LoadFolders returns, by the name of each cluster, the objects at a path such as
// old/${cluster}. It reads that from the disk as it would the path of an app: a
// kustomization, a folder of plain files, or one file. A cluster may lack one.
//
// No fleetc.yaml is read, and of opts only Cache and those for Helm count.
func LoadFolders(
	ctx context.Context, path string, clusters []*model.Cluster, opts Options,
) (map[string][]model.Document, model.Diagnostics) {
	var diags model.Diagnostics
	folders := findFolders(path, fleet.New(clusters, nil), &diags)
	if diags.Has(model.Error) {
		return nil, diags.Sorted()
	}
	builder := newBuilder(opts)
	defer builder.Close()
	var byPath parallel.Memo[string, []model.Document] // many clusters may name one folder
	loaded := parallel.Map(folders, &diags, func(f folder, diags *model.Diagnostics) []model.Document {
		return byPath.Get(f.path, func() []model.Document { return buildFolder(ctx, builder, f.path, diags) })
	})
	documents := map[string][]model.Document{}
	for i, f := range folders {
		documents[f.cluster] = loaded[i]
	}
	reportStop(ctx, &diags)
	return documents, diags.Sorted()
}

// A folder is the path on disk that one cluster has.
type folder struct{ cluster, path string }

func findFolders(path string, members fleet.Fleet, diags *model.Diagnostics) (folders []folder) {
	written := pattern.ParseOne(model.NewString(path), diags)
	if written == nil {
		return nil
	}
	var faults apps.Faults
	var lacking []string
	for _, m := range members {
		var own model.Diagnostics
		filled, ok := written.Text(m.Variables.Lookup, &own)
		faults.Add(m, own)
		if !ok {
			continue
		}
		if _, err := os.Stat(filled); errors.Is(err, fs.ErrNotExist) {
			lacking = append(lacking, filled)
		} else {
			folders = append(folders, folder{m.Cluster.Name, filled})
		}
	}
	for _, d := range faults.List() {
		d.Message = "in " + path + ", " + d.Message
		*diags = append(*diags, d.Hintf("the path may have ${cluster}, a label, or a variable of the inventory"))
	}
	if len(folders) == 0 && len(lacking) > 0 {
		diags.Errorf(model.Pos{}, "missing-file", "there is no folder for any cluster, such as %s", lacking[0])
		return nil
	}
	for _, missing := range lacking {
		diags.Warnf(model.Pos{}, "unreadable", "there is no %s, so all that its cluster gets counts as new", missing)
	}
	return folders
}

func buildFolder(ctx context.Context, builder *build.Builder, path string, diags *model.Diagnostics) []model.Document {
	r, p, err := repo.OpenFromHere(path)
	if err != nil {
		repo.Unreadable(model.Pos{}, path, err, diags)
		return nil
	}
	result := builder.Build(ctx, build.Request{Repo: r, Path: p})
	*diags = append(*diags, result.Diagnostics...)
	return result.Documents()
}
