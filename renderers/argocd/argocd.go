// Package argocd writes the ApplicationSet that makes Argo CD sync each folder of
// fleetc's output to the cluster that is registered under the folder's name.
package argocd

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/fleetc/fleetc/renderers/internal/gitops"
)

// Options say what to sync. URL and Branch are required.
type Options struct {
	Name      string // of the ApplicationSet, and the start of each Application's; "" means fleet
	Namespace string // "" means argocd
	Project   string // "" means default

	URL    string // of the repository, without credentials; user@host:path is converted
	Branch string
	Folder string // of the output in that branch, with slashes; "" means the top
}

// Without preserveResourcesOnDeletion, forgetting a cluster would delete its
// workloads; without allowEmpty, a drained one would keep them. Client-side apply
// fails on large objects.
const applicationSet = `apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: %[1]s
  namespace: %[2]s
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  syncPolicy:
    preserveResourcesOnDeletion: true
  generators:
    - git:
        repoURL: %[3]s
        revision: %[4]s
        directories:
          - path: %[5]s
  template:
    metadata:
      name: %[6]s
      annotations:
        argocd.argoproj.io/manifest-generate-paths: .
    spec:
      project: %[7]s
      source:
        repoURL: %[3]s
        targetRevision: %[4]s
        path: "{{.path.path}}"
      destination:
        name: "{{.path.basename}}"
      syncPolicy:
        automated:
          prune: true
          selfHeal: true
          allowEmpty: true
        syncOptions: [ServerSideApply=true]
`

// Write writes the ApplicationSet as YAML, or nothing if an option is not valid.
func Write(w io.Writer, opts Options) error {
	name, namespace, project := cmp.Or(opts.Name, "fleet"), cmp.Or(opts.Namespace, "argocd"), cmp.Or(opts.Project, "default")
	url, urlErr := gitops.URL(opts.URL)
	clusters, pathErr := gitops.ClustersPath(opts.Folder)
	branchErr := gitops.CheckBranch(opts.Branch)
	if strings.Contains(opts.Branch, "{{") {
		branchErr = errors.New("the branch's name has {{ in it, which Argo CD would take for a template")
	}
	if err := errors.Join(
		gitops.CheckLabel("name", name), gitops.CheckLabel("namespace", namespace), gitops.CheckName("project", project),
		urlErr, branchErr, pathErr,
	); err != nil {
		return err
	}
	// A cluster's name is a DNS name already, and needs no normalising.
	application := name + "-{{.path.basename}}"
	_, err := io.WriteString(w, gitops.Fill(applicationSet, name, namespace, url, opts.Branch, clusters+"/*", application, project))
	return err
}
