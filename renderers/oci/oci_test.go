package oci

import (
	"archive/tar"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/internal/treetest"
)

type files = treetest.Files

var (
	check     = treetest.Check
	wantError = treetest.WantError
)

func TestMain(m *testing.M) {
	backoff.Duration = time.Millisecond
	m.Run()
}

func same[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

// A server is a registry on loopback.
type server struct {
	t       testing.TB
	address string
	receipt string
	// intercept sees each request first, and reports whether it has answered.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
	writes    atomic.Int64
}

func newServer(t testing.TB) *server {
	s := &server{t: t, receipt: filepath.Join(t.TempDir(), "receipt")}
	s.logIn("")
	inner := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if intercept := s.intercept.Load(); intercept != nil && (*intercept)(w, r) {
			return
		}
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			s.writes.Add(1)
		}
		inner.ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	s.address = listener.Listener.Addr().String() + "/acme/fleet"
	return s
}

// logIn replaces the user's Docker configuration.
func (s *server) logIn(credentials string) {
	dir := s.t.TempDir()
	host, _, _ := strings.Cut(s.address, "/")
	auths := fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(credentials)))
	check(s.t, os.WriteFile(filepath.Join(dir, "config.json"), []byte(auths), 0o600))
	s.t.Setenv("DOCKER_CONFIG", dir)
}

func (s *server) on(intercept func(http.ResponseWriter, *http.Request) bool) {
	s.intercept.Store(&intercept)
}

func (s *server) heal() { s.intercept.Store(nil) }

func (s *server) push(tree *model.Tree) (Result, error) {
	return Push(s.t.Context(), Options{Address: s.address, Receipt: s.receipt}, func() (*model.Tree, error) { return tree, nil })
}

func (s *server) mustPush(tree *model.Tree, want Result) {
	s.t.Helper()
	got, err := s.push(tree)
	check(s.t, err)
	same(s.t, want, got)
}

// A download is what a cluster gets from its repository.
type download struct {
	files  files
	digest string
	bytes  int64
}

func (s *server) pull(cluster string) download {
	s.t.Helper()
	reference, err := name.NewTag(s.address + "/" + cluster + ":latest")
	check(s.t, err)
	found, err := remote.Get(reference)
	check(s.t, err)
	same(s.t, types.OCIManifestSchema1, found.MediaType)
	image, err := found.Image()
	check(s.t, err)
	manifest, err := image.Manifest()
	check(s.t, err)
	same(s.t, 1, len(manifest.Layers))
	same(s.t, "application/vnd.oci.image.layer.v1.tar+gzip", manifest.Layers[0].MediaType)
	layer, err := image.LayerByDigest(manifest.Layers[0].Digest)
	check(s.t, err)
	stream, err := layer.Compressed()
	check(s.t, err)
	defer stream.Close()
	unzipped, err := gzip.NewReader(stream)
	check(s.t, err)
	got := download{files: files{}, digest: found.Digest.String(), bytes: found.Size + manifest.Layers[0].Size}
	for entries := tar.NewReader(unzipped); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return got
		}
		check(s.t, err)
		data, err := io.ReadAll(entries)
		check(s.t, err)
		got.files[header.Name] = string(data)
	}
}

func output(paris string) *model.Tree {
	return files{
		"fleetc.lock": paris, ".fleetc/objects/x": "x",
		"clusters/paris/ns/a.yaml": paris, "clusters/ohio/ns/a.yaml": "ohio",
	}.Tree()
}

func tags(r *http.Request, cluster string) bool {
	return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/"+cluster+"/manifests/latest")
}

func TestOnlyChangedClustersArePushed(t *testing.T) {
	s := newServer(t)
	s.mustPush(output("one"), Result{Pushed: 2})
	first := s.pull("paris")
	same(t, files{"clusters/paris/ns/a.yaml": "one"}, first.files)

	writes := s.writes.Load()
	s.mustPush(output("one"), Result{Unchanged: 2})
	same(t, writes, s.writes.Load())

	s.mustPush(output("two"), Result{Pushed: 1, Unchanged: 1})
	same(t, files{"clusters/paris/ns/a.yaml": "two"}, s.pull("paris").files)

	elsewhere := newServer(t)
	elsewhere.mustPush(output("one"), Result{Pushed: 2})
	same(t, first.digest, elsewhere.pull("paris").digest)
}

func TestUnitsTakeTheOldPathAwayAndForgottenClustersStay(t *testing.T) {
	s := newServer(t)
	s.mustPush(output("one"), Result{Pushed: 2})
	units := files{"units/paris/ns/a.yaml": "one"}
	s.mustPush(units.Tree(), Result{Pushed: 1})
	same(t, units, s.pull("paris").files)
	same(t, files{"clusters/ohio/ns/a.yaml": "ohio"}, s.pull("ohio").files)
}

func TestArtifactsOfAnotherOutputStay(t *testing.T) {
	s := newServer(t)
	s.mustPush(output("one"), Result{Pushed: 2})
	push := func(version string, opts Options) error {
		opts.Address = s.address
		_, err := Push(t.Context(), opts, func() (*model.Tree, error) { return output(version), nil })
		return err
	}
	history := func(version string) Options {
		return Options{History: func(yield func(*model.Tree, error) bool) { yield(output(version), nil) }}
	}
	writes := s.writes.Load()
	for _, opts := range []Options{{Receipt: filepath.Join(t.TempDir(), "receipt")}, history("other")} {
		for range 2 {
			wantError(t, push("two", opts), "artifacts for paris that this output never held")
		}
	}
	same(t, writes, s.writes.Load())
	check(t, push("two", history("one")))
	check(t, push("three", Options{Overwrite: true}))
}

func TestRefusalThatWillNotPassIsNotToBeRetried(t *testing.T) {
	s := newServer(t)
	for reason, advice := range map[string]string{"the repository is immutable": "let the tag latest", "quota": "will refuse this again"} {
		s.on(func(w http.ResponseWriter, r *http.Request) bool {
			if tags(r, "paris") {
				http.Error(w, reason, http.StatusBadRequest)
			}
			return tags(r, "paris")
		})
		_, err := s.push(output("one"))
		wantError(t, err, advice)
	}
}

func TestNextRunFinishesAFailedOne(t *testing.T) {
	s := newServer(t)
	s.on(func(w http.ResponseWriter, r *http.Request) bool {
		if tags(r, "ohio") {
			w.WriteHeader(http.StatusForbidden)
		}
		return tags(r, "ohio")
	})
	result, err := s.push(output("one"))
	wantError(t, err, "for ohio: PUT")
	same(t, Result{Pushed: 1}, result)
	s.heal()
	s.mustPush(output("one"), Result{Pushed: 1, Unchanged: 1})
}

func TestOlderRunLeavesTheNewestContent(t *testing.T) {
	for _, tt := range []struct {
		name     string
		stallsAt func(*http.Request) bool
		want     []string // the content that the older run tags
	}{
		{"overtaken while uploading", func(r *http.Request) bool { return r.Method == http.MethodPatch }, nil},
		{"overtaken while tagging", func(r *http.Request) bool { return tags(r, "paris") }, []string{"old", "new"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s := newServer(t)
			s.mustPush(output("first"), Result{Pushed: 2})
			var tip atomic.Pointer[model.Tree]
			tip.Store(output("old"))
			s.on(func(_ http.ResponseWriter, r *http.Request) bool {
				if tt.stallsAt(r) {
					s.heal()
					tip.Store(output("new"))
					if _, err := s.push(tip.Load()); err != nil {
						t.Error(err)
					}
				}
				return false
			})
			var tagged []string
			options := Options{Address: s.address, Receipt: s.receipt, Pushed: func(string, string) {
				tagged = append(tagged, s.pull("paris").files["clusters/paris/ns/a.yaml"])
			}}
			_, err := Push(t.Context(), options, func() (*model.Tree, error) { return tip.Load(), nil })
			check(t, err)
			same(t, tt.want, tagged)
			same(t, files{"clusters/paris/ns/a.yaml": "new"}, s.pull("paris").files)
		})
	}
}

func TestEveryKindOfRequestIsRetried(t *testing.T) {
	for _, status := range []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable} {
		s := newServer(t)
		var refused sync.Map
		s.on(func(w http.ResponseWriter, r *http.Request) bool {
			kind, _, _ := strings.Cut(r.URL.Path, "/uploads/")
			_, again := refused.LoadOrStore(r.Method+kind, true)
			if !again {
				w.WriteHeader(status)
			}
			return !again
		})
		s.mustPush(output("one"), Result{Pushed: 2})
	}
}

func TestRetryAfter(t *testing.T) {
	s := newServer(t)
	limit := func(header string, lasts time.Duration) {
		end := sync.OnceValue(func() time.Time { return time.Now().Add(lasts) })
		s.on(func(w http.ResponseWriter, r *http.Request) bool {
			limited := tags(r, "paris") && time.Now().Before(end())
			if limited {
				w.Header().Set("Retry-After", header)
				w.WriteHeader(http.StatusTooManyRequests)
			}
			return limited
		})
	}
	limit("1", time.Second) // far longer than the backoff
	s.mustPush(output("one"), Result{Pushed: 2})

	limit(time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), time.Hour)
	_, err := s.push(output("two"))
	wantError(t, err, "asks for a wait of")
}

func TestDockersCredentials(t *testing.T) {
	s := newServer(t)
	s.on(func(w http.ResponseWriter, r *http.Request) bool {
		_, password, _ := r.BasicAuth()
		if password != "right" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
		return password != "right"
	})
	s.logIn("ada:wrong")
	_, err := s.push(output("one"))
	wantError(t, err, "docker login 127.0.0.1:")
	s.logIn("ada:right")
	s.mustPush(output("one"), Result{Pushed: 2})
}

func TestRegistryThatIsDownIsGivenUpOn(t *testing.T) {
	s := newServer(t)
	var asked sync.Map
	s.on(func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/v2/" {
			asked.Store(r.URL.Path, true)
			w.WriteHeader(http.StatusInternalServerError)
		}
		return r.URL.Path != "/v2/"
	})
	fleet := files{}
	for c := range 100 {
		fleet[fmt.Sprintf("clusters/c%02d/a.yaml", c)] = "a"
	}
	_, err := s.push(fleet.Tree())
	wantError(t, err, "c02 and 97 more")
	if _, ok := asked.Load("/v2/acme/fleet/c99/manifests/latest"); ok {
		t.Error("the last cluster was tried")
	}
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"fleet":                       "not REGISTRY/REPOSITORY",
		"acme/fleet":                  "not REGISTRY/REPOSITORY",
		"https://localhost:1/fleet":   "not REGISTRY/REPOSITORY",
		"localhost:1/fleet:v1":        "has a tag",
		"localhost:1/Acme/fleet":      `"Acme" cannot be part`,
		"ada:hunter2@localhost:1/abc": "takes no credential",
	} {
		_, err := newClient(t.Context(), address, false)
		wantError(t, err, want)
		if strings.Contains(err.Error(), "hunter2") {
			t.Error(err)
		}
	}
}

// BenchmarkPush times an edit that reaches ten clusters. It fails unless just those
// are pushed, and a cluster downloads the same in a fleet of any size.
func BenchmarkPush(b *testing.B) {
	downloads := map[int64]bool{}
	for _, size := range []int{100, 1000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			s := newServer(b)
			fleet := treetest.Fleet(size, "")
			began := time.Now()
			s.mustPush(fleet, Result{Pushed: size})
			first := time.Since(began)
			download := s.pull("cluster-00042").bytes
			downloads[download] = true
			for edit := 0; b.Loop(); edit++ {
				s.mustPush(editTen(b, fleet, edit), Result{Pushed: 10, Unchanged: size - 10})
			}
			b.ReportMetric(first.Seconds(), "first-push-s")
			b.ReportMetric(float64(download), "download-B")
		})
	}
	same(b, 1, len(downloads))
}

func editTen(b *testing.B, fleet *model.Tree, edit int) *model.Tree {
	clusters, err := fleet.Clusters.Entries()
	check(b, err)
	clusters = slices.Clone(clusters)
	for i := range 10 {
		entries, err := clusters[i].Dir.Entries()
		check(b, err)
		added := model.Entry{Name: "edit.yaml", Blob: model.NewBlob(fmt.Append(nil, edit))}
		clusters[i].Dir = model.NewDir(append(slices.Clone(entries), added))
	}
	return &model.Tree{Clusters: model.NewDir(clusters)}
}
