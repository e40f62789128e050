package main

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/argocd"
	"github.com/fleetc/fleetc/renderers/flux"
)

func bootstrapCommand() *cli.Command {
	return &cli.Command{
		Name: "bootstrap", Usage: "print the objects that make Flux or Argo CD sync the output",
		Description: "Examples:\n" +
			"  fleetc bootstrap flux --cluster paris | kubectl --context paris apply -f -\n" +
			"  fleetc bootstrap argocd | kubectl apply -f -",
		Action: unknownCommand,
		Subcommands: []*cli.Command{{
			Name: "flux", ArgsUsage: "[DIR]", Usage: "print a GitRepository and a Kustomization for one cluster",
			Description: "Apply them to that cluster, where Flux must be installed.\n\n" +
				"Examples:\n" +
				"  fleetc bootstrap flux --cluster paris | kubectl --context paris apply -f -\n" +
				"  fleetc bootstrap flux --cluster paris --out rendered --secret deploy-key\n" +
				"  fleetc bootstrap flux --cluster paris --url https://example.com/org/fleet --branch rendered",
			Flags: bootstrapFlags("flux-system",
				&cli.StringFlag{Name: "cluster", Usage: "sync the folder of cluster `NAME`"},
				&cli.StringFlag{Name: "secret", Usage: "the Secret `NAME` with the credentials for a private repository"},
				&cli.StringFlag{Name: "sops-secret", Usage: "decrypt with the keys in the Secret `NAME`; '' for Flux's own cloud identity",
					Value: "sops-keys", DefaultText: "sops-keys, if the cluster gets a SOPS document"},
			),
			Action: withSession(bootstrapFlux),
		}, {
			Name: "argocd", ArgsUsage: "[DIR]", Usage: "print one ApplicationSet for all clusters",
			Description: "Apply it where Argo CD runs. Each cluster must be registered there under its\n" +
				"name in the inventory, and a private repository under its URL.\n\n" +
				"Examples:\n" +
				"  fleetc bootstrap argocd | kubectl apply -f -\n" +
				"  fleetc bootstrap argocd --url https://example.com/org/fleet --branch rendered",
			Flags:  bootstrapFlags("argocd", &cli.StringFlag{Name: "project", Usage: "the Argo CD project `NAME`", DefaultText: "default"}),
			Action: withSession(bootstrapArgoCD),
		}},
	}
}

func bootstrapFlags(namespace string, own ...cli.Flag) []cli.Flag {
	const output, input = "Where the output is:", "What else is read:"
	return append(own,
		&cli.StringFlag{Name: "name", Usage: "call the objects `NAME`", DefaultText: "fleet"},
		&cli.StringFlag{Name: "namespace", Usage: "put them in `NAMESPACE`", DefaultText: namespace},

		&cli.StringFlag{Category: output, Name: "url", Usage: "in the repository at `URL`", DefaultText: "the remote's"},
		&cli.StringFlag{Category: output, Name: "remote", Usage: "the git remote `NAME` of that repository", DefaultText: defaultRemote},
		&cli.StringFlag{Category: output, Name: "branch", Usage: "on the branch `NAME` of its own", DefaultText: defaultOut},
		&cli.StringFlag{Category: output, Name: "out", Usage: "in the folder `DIR`, committed beside the sources", TakesFile: true},
		&cli.StringFlag{Category: output, Name: "source-branch", Usage: "the branch `NAME` that has that folder", DefaultText: "the current one"},

		&cli.StringFlag{Category: input, Name: "inventory", Usage: "clusters from `FILE`, or from a folder", TakesFile: true},
		switchFlag(input, "enable-helm", "let kustomizations run helm on charts in the repository"),
	)
}

func bootstrapFlux(c *cli.Context, s *session) error {
	if c.String("cluster") == "" {
		return usagef("--cluster is needed: each cluster syncs its own folder")
	}
	return runBootstrap(c, s, func(b *bootstrap, w io.Writer) error {
		opts := flux.Options{
			Name: c.String("name"), Namespace: c.String("namespace"), URL: b.url, Branch: b.branch, Folder: b.folder,
			Cluster: c.String("cluster"), Secret: c.String("secret"), Decrypt: c.IsSet("sops-secret"), DecryptSecret: c.String("sops-secret"),
		}
		if b.plan == nil {
			b.diags.Notef(model.Pos{}, "no-sources", "%s holds no fleet, so the cluster's name and its need for SOPS are not checked", b.dir)
		} else if cluster, err := findCluster(b.plan, opts.Cluster); err != nil {
			return err
		} else if o := firstEncrypted(b.plan, model.ClusterSet{cluster}); o != nil && !opts.Decrypt {
			opts.Decrypt = true
			b.diags.Notef(o.Pos(), "sops-keys", "%s is encrypted, so Flux needs the keys in the Secret %s, in its own namespace", o.ID, opts.DecryptSecret).
				Hintf("create that on the cluster, or name another with --sops-secret")
		}
		if opts.Secret == "" && !strings.HasPrefix(b.url, "http") {
			b.diags.Warnf(model.Pos{}, "ssh-without-secret", "Flux cannot fetch over SSH without a key").
				Hintf("make one with flux create secret git, and name it with --secret; or give an https:// --url")
		}
		return flux.Write(w, opts)
	})
}

func bootstrapArgoCD(c *cli.Context, s *session) error {
	return runBootstrap(c, s, func(b *bootstrap, w io.Writer) error {
		if b.plan != nil {
			if o := firstEncrypted(b.plan, b.plan.Clusters); o != nil {
				b.diags.Warnf(o.Pos(), "sops-argocd", "%s is encrypted with SOPS, which Argo CD cannot decrypt: the sync of its clusters would fail", o.ID).
					Hintf("sync those clusters with Flux, or have an operator such as External Secrets create it")
			}
		}
		return argocd.Write(w, argocd.Options{
			Name: c.String("name"), Namespace: c.String("namespace"), Project: c.String("project"), URL: b.url, Branch: b.branch, Folder: b.folder,
		})
	})
}

// firstEncrypted returns a SOPS document that any of the clusters gets, or nil.
func firstEncrypted(plan *model.Plan, clusters model.ClusterSet) *model.Object {
	for _, output := range plan.Outputs {
		// No patch adds or removes encryption, so one variant tells for all.
		i := slices.IndexFunc(output.Variants, func(v model.Variant) bool { return len(v.Clusters.Intersect(clusters)) > 0 })
		if i < 0 {
			continue
		}
		if root := output.Variants[i].Origin.Root(); root.Get("sops", "mac") != nil {
			return &model.Object{ID: output.ID, Root: root}
		}
	}
	return nil
}

// A bootstrap is where clusters find the output, and what it holds.
type bootstrap struct {
	*session
	url, branch, folder string
	plan                *model.Plan // nil if there are no sources
	diags               model.Diagnostics
}

func runBootstrap(c *cli.Context, s *session, write func(*bootstrap, io.Writer) error) error {
	b := &bootstrap{session: s, url: c.String("url")}
	if err := b.locate(c); err != nil {
		return err
	}
	if err := b.survey(c.Args().Present()); err != nil {
		return err
	}
	var objects bytes.Buffer
	if err := write(b, &objects); err != nil {
		return err
	}
	s.progress.stop()
	_, err := objects.WriteTo(s.stdout)
	return errors.Join(err, printDiagnostics(s.stderr, b.diags))
}
