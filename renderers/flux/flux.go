// Package flux writes the objects that make Flux sync one cluster's folder of
// fleetc's output.
package flux

import (
	"cmp"
	"errors"
	"io"

	"github.com/fleetc/fleetc/renderers/internal/gitops"
)

// Options say what to sync. URL, Branch and Cluster are required.
type Options struct {
	Name      string // of both objects; "" means fleet
	Namespace string // "" means flux-system

	URL     string // of the repository, without credentials; user@host:path is converted
	Branch  string
	Folder  string // of the output in that branch, with slashes; "" means the top
	Cluster string

	Secret        string // that holds the credentials for a private repository
	Decrypt       bool   // the cluster's folder has SOPS documents
	DecryptSecret string // that holds their keys; "" if Flux's own identity gives access to them
}

const gitRepository = `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: %s
  namespace: %s
spec:
  interval: 1m
  url: %s
  ref:
    branch: %s
  sparseCheckout:
    - %s
`

// A new commit is applied at once: the interval only paces the repair of drift.
// Under Orphan, deleting the Kustomization does not empty the cluster.
const kustomization = `---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: %[1]s
  namespace: %[2]s
spec:
  interval: 10m
  path: %[3]s
  prune: true
  deletionPolicy: Orphan
  sourceRef:
    kind: GitRepository
    name: %[1]s
`

// Write writes a GitRepository and a Kustomization as YAML, or nothing if an
// option is not valid.
func Write(w io.Writer, opts Options) error {
	name, namespace := cmp.Or(opts.Name, "fleet"), cmp.Or(opts.Namespace, "flux-system")
	url, urlErr := gitops.URL(opts.URL)
	clusters, pathErr := gitops.ClustersPath(opts.Folder)
	if err := errors.Join(
		gitops.CheckLabel("name", name), gitops.CheckLabel("namespace", namespace),
		urlErr, gitops.CheckBranch(opts.Branch), pathErr, gitops.CheckName("cluster's name", opts.Cluster),
		checkSecret(opts.Secret), checkSecret(opts.DecryptSecret),
	); err != nil {
		return err
	}
	path := clusters + "/" + opts.Cluster
	text := gitops.Fill(gitRepository, name, namespace, url, opts.Branch, path)
	if opts.Secret != "" {
		text += gitops.Fill("  secretRef:\n    name: %s\n", opts.Secret)
	}
	text += gitops.Fill(kustomization, name, namespace, "./"+path)
	if opts.Decrypt {
		text += "  decryption:\n    provider: sops\n"
	}
	if opts.Decrypt && opts.DecryptSecret != "" {
		text += gitops.Fill("    secretRef:\n      name: %s\n", opts.DecryptSecret)
	}
	_, err := io.WriteString(w, text)
	return err
}

// checkSecret does not repeat the name, in case it is the credential itself.
func checkSecret(name string) error {
	if name != "" && gitops.CheckName("", name) != nil {
		return errors.New("a Secret is given by its name, of lower-case letters, digits, dashes and dots")
	}
	return nil
}
