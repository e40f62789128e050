// Package kustomize builds kustomizations.
package kustomize

import (
	"github.com/fleetc/fleetc/compiler/source/internal/repo"
	"github.com/fleetc/fleetc/model"
)

type Helm struct{ Enabled, Check bool }
type Graph struct {
	repo  *repo.Repo
	diags *model.Diagnostics
}

func NewGraph(r *repo.Repo, _ Helm, diags *model.Diagnostics) *Graph { return &Graph{r, diags} }
func (g *Graph) Add(dir string) {
	g.diags.Errorf(g.repo.Start(dir), "unsupported", "kustomizations are not built yet")
}
func (g *Graph) Uses(string) bool                                { return false }
func (g *Graph) Delivers(string) bool                            { return false }
func (g *Graph) ReportUnused(string, string, *model.Diagnostics) {}
func (g *Graph) Build(string) []model.Document                   { return nil }
