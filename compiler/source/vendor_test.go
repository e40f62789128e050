package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
)

// An upstream serves a git repository, files, a Helm repository and a registry on loopback.
type upstream struct {
	*httptest.Server
	t    *testing.T
	dir  string
	host string

	indexes  atomic.Int32 // how often one was asked for
	refusals atomic.Int32 // how many other requests are to be turned away
}

func newUpstream(t *testing.T) *upstream {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Skip("git is not on PATH")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	u := &upstream{t: t, dir: t.TempDir()}
	routes := http.NewServeMux()
	routes.Handle("/v2/", registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	routes.Handle("/org/", &cgi.Handler{
		Path: git, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + u.dir, "GIT_HTTP_EXPORT_ALL=1"},
	})
	routes.Handle("/", http.FileServer(http.Dir(u.dir)))
	u.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/index.yaml") {
			u.indexes.Add(1)
		} else if u.refusals.Add(-1) >= 0 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	t.Cleanup(u.Close)
	u.host = u.Listener.Addr().String()
	return u
}

func (u *upstream) write(files tree, dir string) string {
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "HOST", u.host)
	}
	return files.write(u.t, dir)
}

func (u *upstream) commit(files tree) {
	dir := u.write(files, filepath.Join(u.dir, "org", "shop"))
	for _, args := range []string{"init -qb main", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"} {
		if out, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			u.t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
}

// release publishes a version of the chart web, in the Helm repository and the registry.
func (u *upstream) release(version string) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	packed := tar.NewWriter(zipped)
	err := errors.Join(packed.AddFS(tree{
		"web/Chart.yaml":          "{apiVersion: v2, name: web, version: " + version + "}\n",
		"web/values.yaml":         "{}\n",
		"web/.helmignore":         "*\n",
		"web/.gitignore":          "*\n",
		"web/templates/whole.txt": `{{ $_ := .Files.Get ".gitignore" | required "a file is lost" }}`,
		"web/templates/a.yaml":    configMap(`"{{ .Release.Name }}-{{ .Chart.Version }}"`),
	}.revision()), packed.Close(), zipped.Close())
	if err != nil {
		u.t.Fatal(err)
	}
	index, _ := os.ReadFile(filepath.Join(u.dir, "charts", "index.yaml"))
	entries := strings.TrimPrefix(string(index), "entries:\n  web:\n")
	tree{
		"charts/" + version + ".tgz": archive.String(),
		"charts/index.yaml":          fmt.Sprintf("entries:\n  web:\n%s  - {version: %s, urls: [%[2]s.tgz]}\n", entries, version),
	}.write(u.t, u.dir)

	layer := static.NewLayer(archive.Bytes(), "application/vnd.cncf.helm.chart.content.v1.tar+gzip")
	artifact, layerErr := mutate.AppendLayers(empty.Image, layer)
	tag, tagErr := name.NewTag(u.host + "/charts/web:" + version)
	if err := errors.Join(layerErr, tagErr, remote.Write(tag, artifact)); err != nil {
		u.t.Fatal(err)
	}
}

var hashes = regexp.MustCompile(`-[0-9a-f]{12}\b`)

// expect compares the names of what the working folder builds, and its errors.
func (u *upstream) expect(what string, want ...string) {
	u.t.Helper()
	var got []string
	sources := withApps(Load(u.t.Context(), ".", Options{}))
	for _, doc := range sources.Documents {
		if name := doc.Root.Get("metadata", "name"); name != nil {
			got = append(got, name.Text)
		}
	}
	for _, d := range sources.Diagnostics {
		got = append(got, hashes.ReplaceAllString(strings.ReplaceAll(filepath.ToSlash(d.Message), u.host, "HOST"), ""))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		u.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// vendor returns the errors of vendoring the working folder.
func (u *upstream) vendor(update bool) string {
	_, diags := Vendor(u.t.Context(), ".", VendorOptions{Update: update})
	var text strings.Builder
	for _, d := range diags {
		text.WriteString(d.Message + "\n")
	}
	return text.String()
}

func (u *upstream) mustVendor(update bool) {
	u.t.Helper()
	if faults := u.vendor(update); faults != "" {
		u.t.Fatal(faults)
	}
}

// copied returns the files under vendor, less the hashes in their names.
func copied() tree {
	files := tree{}
	_ = fs.WalkDir(os.DirFS("."), "vendor", func(p string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := os.ReadFile(p)
			files[hashes.ReplaceAllString(p, "")] = string(data)
		}
		return nil
	})
	return files
}

func copyOf(t *testing.T, label string) string {
	found, _ := filepath.Glob("vendor/fleetc/" + label + "-*")
	if len(found) != 1 {
		t.Fatalf("the copies of %s are %q", label, found)
	}
	return found[0]
}

const appsConfig = "apiVersion: fleetc.dev/v1\nkind: Config\ninventory: clusters.yaml\napps:\n"

const oneCluster = "{apiVersion: fleetc.dev/v1, kind: Inventory, clusters: [{name: a}]}\n"

func TestVendor(t *testing.T) {
	u := newUpstream(t)
	u.commit(tree{
		"prod/kustomization.yaml":  "resources: [../link, http://HOST/nested.yaml]\n",
		"link":                     "-> base",
		"base/kustomization.yaml":  "resources: [a.yaml]\n",
		"base/a.yaml":              configMap("git-1"),
		"extra/kustomization.yaml": "kind: Component\nnamePrefix: x-\n",
		"LICENSE":                  "Free.\n",
		"main.go":                  "package main\n",
	})
	u.write(tree{"nested.yaml": configMap("nested"), "patch.yaml": configMap("nested") + "data: {a: b}\n", "a.txt": "a"}, u.dir)
	u.release("1.0.0")
	const listing = "resources: ['http://me:hunter2@HOST/org/shop/prod?ref=main']\n"
	t.Chdir(u.write(tree{
		"clusters.yaml": oneCluster,
		"fleetc.yaml": appsConfig + `- {name: base, path: app}
- {name: classic, chart: web, repo: "http://HOST/charts", version: 1.x}
- {name: oci, chart: web, repo: "oci://HOST/charts", version: ^1}
`,
		"app/kustomization.yaml": listing,
	}, t.TempDir()))

	const refusal = " is remote, and fleetc never uses the network to compile"
	u.expect("before vendoring", "http://HOST/org/shop/prod"+refusal,
		"the chart web 1.x of http://HOST/charts"+refusal, "the chart web ^1 of oci://HOST/charts"+refusal)
	u.mustVendor(false)
	u.expect("vendored", "git-1", "nested", "classic-1.0.0", "oci-1.0.0")
	first := copied()
	if first["vendor/fleetc/shop-main/main.go"] != "" || first["vendor/fleetc/shop-main/LICENSE"] == "" {
		t.Errorf("a copy should have what is built, and the licence: %v", first)
	}
	if strings.Contains(fmt.Sprint(first), "hunter2") {
		t.Errorf("a password was written: %v", first)
	}

	u.commit(tree{"base/a.yaml": configMap("git-2")})
	u.release("1.1.0")
	tree{"base/a.yaml": configMap("edited")}.write(t, copyOf(t, "shop"))
	if err := os.RemoveAll(copyOf(t, "web-1.x")); err != nil {
		t.Fatal(err)
	}
	u.expect("damaged", "oci-1.0.0",
		"the copy of http://HOST/org/shop/prod was altered: vendor/fleetc/shop-main does not have the digest in vendor.lock",
		"the copy of the chart web 1.x of http://HOST/charts is missing: vendor/fleetc/web-1.x does not exist")
	u.mustVendor(false)
	if diff := cmp.Diff(first, copied()); diff != "" {
		t.Fatalf("the pins should hold (-first +restored):\n%s", diff)
	}

	u.write(tree{"app/kustomization.yaml": listing + `components: ["http://HOST/org/shop//extra?ref=main"]
patches: [{path: "http://HOST/patch.yaml"}]
configMapGenerator: [{name: g, files: ["k=http://HOST/a.txt"], options: {disableNameSuffixHash: true}}]
`}, ".")
	u.mustVendor(false)
	u.expect("another folder of the pinned commit", "x-git-1", "x-nested", "x-g", "classic-1.0.0", "oci-1.0.0")

	u.write(tree{"app/kustomization.yaml": listing}, ".")
	u.mustVendor(true)
	if _, ok := copied()["vendor/fleetc/patch/patch.yaml"]; ok {
		t.Error("a copy that nothing names is still there")
	}
	u.Close()
	u.mustVendor(false)
	u.expect("updated, with the servers gone", "git-2", "nested", "classic-1.1.0", "oci-1.1.0")
}

func TestVendorChartOfKustomization(t *testing.T) {
	u := newUpstream(t)
	u.release("1.0.0")
	u.write(tree{"values.yaml": "a: b\n"}, u.dir)
	t.Chdir(u.write(tree{"k/kustomization.yaml": `helmCharts:
  - {name: web, repo: "oci://HOST/charts", version: 1.0.0, releaseName: a, valuesInline: {a: b}}
  - {name: web, repo: "http://HOST/charts", releaseName: b, additionalValuesFiles: ["http://HOST/values.yaml"]}
`}, t.TempDir()))
	u.mustVendor(false)
	u.Close()
	u.expect("vendored", "a-1.0.0", "b-1.0.0")
}

func TestVendorDependencies(t *testing.T) {
	u := newUpstream(t)
	u.release("1.0.0")
	u.release("1.1.0")
	u.write(tree{"size.json": `{"$ref": "text.json"}`, "text.json": `{"type": "string"}`}, u.dir)
	t.Chdir(u.write(tree{
		"clusters.yaml": oneCluster,
		"fleetc.yaml": appsConfig + `- {name: own, chart: own, values: [{size: small}]}
- {name: other, chart: web, repo: "http://HOST/charts", version: "${MAJOR}.x", vars: {MAJOR: 1}}
`,
		"own/Chart.yaml": `{apiVersion: v2, name: own, version: 1.0.0,
  dependencies: [{name: web, version: 1.x, repository: "http://HOST/charts"}]}`,
		"own/Chart.lock":         `dependencies: [{name: web, version: 1.0.0, repository: "http://HOST/charts"}]`,
		"own/values.schema.json": `{"properties": {"size": {"$ref": "http://HOST/size.json"}}}`,
	}, t.TempDir()))
	u.refusals.Store(2)
	u.mustVendor(false)
	if n := u.indexes.Load(); n != 1 {
		t.Errorf("the index was read %d times", n)
	}
	u.Close()
	u.expect("vendored", "other-1.1.0", "own-1.0.0")
	tree{"fleetc.yaml": appsConfig + "- {name: own, chart: own, values: [{size: 1}]}\n"}.write(t, ".")
	u.expect("against the schema",
		"the value size does not meet the schema of the chart own: got number, want string")
}

func TestVendorByTagAndDigest(t *testing.T) {
	u := newUpstream(t)
	u.release("1.0.0")
	u.release("1.1.0")
	repository, err := name.NewRepository(u.host + "/charts/web")
	if err != nil {
		t.Fatal(err)
	}
	first, err := remote.Get(repository.Tag("1.0.0"))
	if err != nil {
		t.Fatal(err)
	}
	if err := remote.Tag(repository.Tag("4711042"), first); err != nil {
		t.Fatal(err)
	}
	t.Chdir(u.write(tree{
		"clusters.yaml": oneCluster,
		"fleetc.yaml": appsConfig + `- {name: latest, chart: web, repo: "oci://HOST/charts", version: ">=1.0.0"}
- {name: pinned, chart: web, repo: "oci://HOST/charts", version: "1.0.0@` + first.Digest.String() + `"}
`,
	}, t.TempDir()))
	u.mustVendor(false)
	u.expect("vendored", "latest-1.1.0", "pinned-1.0.0")

	u.write(tree{"fleetc.yaml": appsConfig + `- {name: a, chart: web, repo: "http://HOST/charts", version: "1.0.0@sha256:0"}`}, ".")
	if got := u.vendor(false); !strings.Contains(got, "the archive of 1.0.0 has the digest sha256:") {
		t.Errorf("another digest gave %q", got)
	}
}

func TestVendorRefusesAndLosesNothing(t *testing.T) {
	u := newUpstream(t)
	u.commit(tree{
		"greedy/kustomization.yaml": "configMapGenerator: [{name: a, files: [../../../../../secret.txt]}]\n",
		"linked/kustomization.yaml": "configMapGenerator: [{name: a, files: [link]}]\n",
		"linked/link":               "-> ../../../../../secret.txt",
	})
	u.write(tree{"a.yaml": configMap("a"), "b.yaml": configMap("b"), "page.yaml": "<html>"}, u.dir)
	t.Chdir(u.write(tree{"secret.txt": "", "k/kustomization.yaml": "resources: [http://HOST/a.yaml]\n"}, t.TempDir()))
	u.mustVendor(false)
	u.write(tree{"a.yaml": configMap("changed")}, u.dir)
	tree{"a.yaml": configMap("edited")}.write(t, copyOf(t, "a"))
	u.write(tree{"k/kustomization.yaml": "resources: [http://HOST/b.yaml, http://HOST/absent.yaml]\n"}, ".")
	u.vendor(false)
	before := copied()
	if before["vendor/fleetc/a/a.yaml"] == "" || before["vendor/fleetc/b/b.yaml"] == "" {
		t.Fatalf("a run that fails should keep what it had, and what it fetched: %v", before)
	}
	for entry, want := range map[string]string{
		"a.yaml":                    "--update moves the pin",
		"absent.yaml?token=hunter2": "404 Not Found",
		"page.yaml":                 "no Kubernetes objects",
		"org/shop/absent":           "has no absent",
		"org/shop/greedy?ref=typo":  "typo",
		"org/shop/greedy":           "leads outside the repository of this remote base",
		"org/shop/linked":           "leads outside the repository of this remote base",
	} {
		u.write(tree{"k/kustomization.yaml": "resources: [http://HOST/b.yaml, 'http://HOST/" + entry + "']\n"}, ".")
		if got := u.vendor(false); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %q, want %q", entry, got, want)
		}
		if diff := cmp.Diff(before, copied()); diff != "" {
			t.Fatalf("%s (-before +after):\n%s", entry, diff)
		}
	}
}
