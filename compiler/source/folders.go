package source

import (
	"context"

	"github.com/fleetc/fleetc/compiler/internal/build"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/support/parallel"
	"github.com/fleetc/fleetc/model"
)

// LoadFolders returns the objects of each of dirs, which it reads from the disk as
// it would the path of an app: a kustomization, a folder of plain files, or one
// file. No fleetc.yaml is read, and of opts only Cache and those for Helm count.
func LoadFolders(ctx context.Context, dirs []string, opts Options) ([][]model.Document, model.Diagnostics) {
	var diags model.Diagnostics
	builder := newBuilder(opts)
	defer builder.Close()
	var byDir parallel.Memo[string, []model.Document] // many clusters may name one folder
	documents := parallel.Map(dirs, &diags, func(dir string, diags *model.Diagnostics) []model.Document {
		return byDir.Get(dir, func() []model.Document {
			r, p, err := repo.OpenFromHere(dir)
			if err != nil {
				repo.Unreadable(model.Pos{}, dir, err, diags)
				return nil
			}
			result := builder.Build(ctx, build.Request{Repo: r, Path: p})
			*diags = append(*diags, result.Diagnostics...)
			return result.Documents()
		})
	})
	reportStop(ctx, &diags)
	return documents, diags.Sorted()
}
