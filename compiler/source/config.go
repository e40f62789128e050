package source

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fleetc/fleetc/compiler/internal/apps"
	"github.com/fleetc/fleetc/compiler/internal/repo"
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

const configName = "fleetc.yaml"

// configFile is fleetc.yaml as it is written.
type configFile struct {
	decode.Node
	APIVersion string `field:"apiVersion,required" oneof:"fleetc.dev/v1"`
	Kind       string `field:"kind,required" oneof:"Config"`

	apps.Written
	Sources       []sourceEntry     `field:"sources" min:"1"`
	Exclude       []string          `field:"exclude"`
	ClusterScoped []string          `field:"clusterScoped"`
	Protect       []string          `field:"protect"`
	AllowRemovals []approvalEntry   `field:"allowRemovals"`
	Ignore        []waiverEntry     `field:"ignore"`
	Contexts      map[string]string `field:"contexts"`
	Guard         string            `field:"guard" oneof:"strict relaxed"`
	Units         bool              `field:"units"`
	Agent         string            `field:"agent" oneof:"flux argocd"`
	Migrate       bool              `field:"migrate"`
	Rules         *model.Value      `field:"rules"` // package rules decodes it

	Inventory    string `field:"inventory"`
	Out          string `field:"out"`
	Branch       string `field:"branch"`
	Remote       string `field:"remote"`
	SourceBranch string `field:"sourceBranch"`
	Observed     string `field:"observed"`
	MaxAge       string `field:"maxAge"`
	Strict       bool   `field:"strict"`
	Rollout      bool   `field:"rollout"`
	EnableHelm   bool   `field:"enableHelm"`
}

type sourceEntry struct {
	decode.Node
	Path      string       `field:"path,required"`
	Namespace string       `field:"namespace"`
	Allow     *model.Value `field:"allow"`
}

type approvalEntry struct {
	decode.Node
	Cluster   string `field:"cluster"`
	Kind      string `field:"kind"`
	Namespace string `field:"namespace"`
	Name      string `field:"name"`
}

type waiverEntry struct {
	decode.Node
	Code string `field:"code,required"`
	Path string `field:"path"`
}

// A config is a model.Config with the parts that only reading needs. Its own
// paths are those of the repository.
type config struct {
	model.Config
	file      string // the real path of fleetc.yaml
	sources   []root
	exclude   []string // globs, seen from the folder of fleetc.yaml
	inventory *root
	skip      []string
	apps      apps.Config
	hasApps   bool // the key is there, even if its list is empty
}

type configReader struct {
	*decode.Decoder
	repo  *repo.Repo
	dir   string // as the user typed it
	diags *model.Diagnostics
}

// readConfig reads the fleetc.yaml of dir, if there is one.
func readConfig(r *repo.Repo, dir string, diags *model.Diagnostics) config {
	file := findConfig(r, diags)
	if file == "" {
		return config{}
	}
	parsed := r.Parse(file)
	*diags = append(*diags, parsed.Diagnostics...)
	if parsed.Failed() || len(parsed.Documents) == 0 {
		return config{file: file}
	}
	if len(parsed.Documents) > 1 {
		diags.Errorf(parsed.Documents[1].Root.Pos, "invalid-config", "%s may hold only one document", configName).
			Hintf("move clusters, policies and workloads to other files")
	}
	document := parsed.Documents[0].Root
	reader := configReader{decode.New(document, model.ID{}, diags), r, dir, diags}
	var written configFile
	decode.Into(reader.Decoder, document, &written)
	c := reader.convert(&written)
	c.file = file
	c.Pos = model.Pos{File: parsed.File, Line: 1, Col: 1}
	return c
}

// findConfig returns the real path of fleetc.yaml, or "".
func findConfig(r *repo.Repo, diags *model.Diagnostics) (file string) {
	entries, err := r.ReadDir(r.Dir)
	if err != nil {
		r.Report(model.Pos{}, r.Dir, err, diags)
	}
	for _, entry := range entries {
		p := path.Join(r.Dir, entry.Name())
		switch strings.TrimPrefix(strings.ToLower(entry.Name()), ".") {
		case configName, "fleetc.yml", "fleetc.json":
		default:
			continue
		}
		if entry.Name() != configName {
			diags.Errorf(r.Start(p), "invalid-config", "the configuration must be called %s, not %s", configName, entry.Name()).
				Hintf("rename the file")
		} else if target, mode, err := r.Resolve(p); err != nil || !mode.IsRegular() {
			r.Report(model.Pos{}, p, cmp.Or(err, repo.ErrNotFile), diags)
		} else {
			file = target
		}
	}
	return file
}

func (r configReader) convert(f *configFile) config {
	c := config{Config: model.Config{
		Root:          f.Value,
		Guard:         f.Guard,
		OneUnit:       f.Has("units") && !f.Units,
		Agent:         f.Agent,
		Migrate:       f.Migrate,
		ClusterScoped: f.ClusterScoped,
		Protect:       f.Protect,
		Contexts:      f.Contexts,
		Branch:        f.Branch,
		Remote:        f.Remote,
		SourceBranch:  f.SourceBranch,
		MaxAge:        f.MaxAge,
		Strict:        f.Strict,
		Rollout:       f.Rollout,
		EnableHelm:    f.EnableHelm,
	}}
	r.checkSettings(f)
	c.apps = f.Check(r.Decoder, r.diags)
	c.hasApps = f.Value.Get("apps") != nil
	for _, entry := range f.Sources {
		c.sources = append(c.sources, r.source(entry))
	}
	for _, glob := range f.Value.Get("exclude").AsList() {
		c.exclude = append(c.exclude, path.Clean(r.glob(glob)))
	}
	for _, entry := range f.AllowRemovals {
		c.AllowRemovals = append(c.AllowRemovals, r.approval(entry))
	}
	for _, entry := range f.Ignore {
		c.Ignore = append(c.Ignore, r.waiver(entry))
	}
	var inventory, out, observed string
	inventory, c.Inventory = r.path(f.Value.Get("inventory"))
	out, c.Out = r.path(f.Value.Get("out"))
	observed, c.Observed = r.path(f.Value.Get("observed"))
	c.skip = slices.DeleteFunc([]string{out, observed}, func(p string) bool { return p == "" })
	if inventory != "" {
		c.inventory = &root{path: inventory, inventory: true, pos: f.At("inventory").Pos}
	}
	return c
}

func (r configReader) checkSettings(f *configFile) {
	if f.Out != "" && f.Branch != "" {
		r.Errorf(f.At("branch"), "conflicting-fields", "out and branch exclude each other").
			See(f.At("out").Pos, "out is set here").Hintf("keep one: the output goes to a folder or to a branch")
	}
	if age, err := time.ParseDuration(f.MaxAge); f.MaxAge != "" && (err != nil || age <= 0) {
		r.Errorf(f.At("maxAge"), "invalid-value", "maxAge %q is not a positive duration", f.MaxAge).
			Hintf("write it like 30m, 2h or 1h30m")
	}
	for _, key := range []string{"branch", "remote", "sourceBranch"} {
		if name := f.Value.Get(key); strings.HasPrefix(name.AsString(), "-") {
			r.Errorf(name, "invalid-value", "%s may not start with a dash", key)
		}
	}
	r.Kinds(f.Value.Get("protect"))
	r.Kinds(f.Value.Get("clusterScoped"))
}

// path returns a path in the repository, and as the user would type it. Both
// are empty if v is absent or at fault.
func (r configReader) path(v *model.Value) (inRepo, typed string) {
	if v.AsString() == "" {
		return "", ""
	}
	p, ok := repo.Join(r.repo.Dir, v, r.diags)
	if !ok {
		return "", ""
	}
	if err := r.repo.Confine(p); err != nil {
		r.repo.Report(v.Pos, p, err, r.diags)
		return "", ""
	}
	return p, filepath.Join(r.dir, filepath.FromSlash(v.Text))
}

func (r configReader) source(entry sourceEntry) root {
	if entry.Namespace != "" {
		apps.CheckNamespace(entry.Namespace, entry.At("namespace").Pos, r.diags)
	}
	p, _ := r.path(entry.Value.Get("path"))
	if p == "" {
		return root{}
	}
	at := entry.At("path").Pos
	if _, _, err := r.repo.Resolve(p); err != nil {
		diag := r.repo.Report(at, p, err, r.diags)
		if errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(entry.Path, "*?[{") {
			diag.Hintf("a source is a file or a folder, not a glob; narrow it with exclude")
		}
	}
	return root{path: p, namespace: entry.Namespace, allow: r.Allowance(entry.Allow), pos: at}
}

// glob returns the pattern in v, or "" if there is none.
func (r configReader) glob(v *model.Value) string {
	switch {
	case !v.Is(model.String):
	case v.Text == "":
		r.Errorf(v, "invalid-value", "a glob may not be empty").Hintf("leave it out, or write \"*\" to match any name")
	case !doublestar.ValidatePattern(v.Text):
		r.Errorf(v, "invalid-value", "%q is not a valid glob", v.Text).Hintf("close each [ and {, or put a backslash before it")
	case path.IsAbs(v.Text) || v.Text[0] == '!':
		r.Errorf(v, "invalid-value", "a glob may not start with %q", v.Text[:1]).
			Hintf("globs are not .gitignore rules: paths start at the folder of %s, and there is no negation", configName)
	}
	return v.AsString()
}

func (r configReader) approval(entry approvalEntry) model.RemovalApproval {
	v := entry.Value
	isGiven := func(f model.Field) bool { return !f.Value.Absent() }
	if v.Absent() || v.Is(model.Map) && !slices.ContainsFunc(v.Fields, isGiven) {
		r.Errorf(v, "invalid-value", "an empty allowRemovals entry would approve every removal").
			Hintf("name a cluster, kind, namespace or name")
	}
	if v == nil {
		return model.RemovalApproval{}
	}
	return model.RemovalApproval{
		Pos: v.Pos, Cluster: r.glob(v.Get("cluster")), Kind: r.glob(v.Get("kind")),
		Namespace: r.glob(v.Get("namespace")), Name: r.glob(v.Get("name")),
	}
}

func (r configReader) waiver(entry waiverEntry) model.Waiver {
	if entry.Value == nil {
		return model.Waiver{}
	}
	waiver := model.Waiver{Pos: entry.Value.Pos, Code: entry.Code}
	if glob := r.glob(entry.Value.Get("path")); glob != "" {
		waiver.Path = path.Join(quoteGlob(filepath.ToSlash(filepath.Clean(r.dir))), glob)
	}
	return waiver
}

// quoteGlob returns the glob that matches only p.
func quoteGlob(p string) string {
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`).Replace(p)
}
