package kustomize

// Includes reports whether another kustomization includes the one in dir, which was added.
func (g *Graph) Includes(dir string) bool { return g.byDir[dir].included }
