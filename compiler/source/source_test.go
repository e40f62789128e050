package source

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fleetc/fleetc/model"
)

var update = flag.Bool("update", false, "rewrite the want section of each file in testdata")

// A tree is the text of files by their paths. "-> target" makes a link.
type tree map[string]string

func (files tree) write(t testing.TB, dir string) string {
	t.Helper()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			if err := os.Symlink(target, name); err != nil {
				t.Skipf("no symbolic links here: %v", err)
			}
		} else if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func (files tree) revision() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
		if target, ok := strings.CutPrefix(text, "-> "); ok {
			fsys[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return fsys
}

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\n"
}

// describe prints all that was loaded.
func describe(s *model.Sources) string {
	var b strings.Builder
	for _, doc := range s.Documents {
		fmt.Fprintf(&b, "%s %s\n", doc.Root.Pos, doc.Root)
		if doc.Namespace != "" {
			fmt.Fprintf(&b, "  namespace %s\n", doc.Namespace)
		}
		if doc.Build.File != nil {
			fmt.Fprintf(&b, "  built by %s\n", doc.Build)
		}
		if doc.Verbatim != nil {
			fmt.Fprintf(&b, "  verbatim %q\n", doc.Verbatim)
		}
	}
	for _, d := range s.Diagnostics {
		fmt.Fprintln(&b, d)
	}
	return strings.ReplaceAll(b.String(), string(filepath.Separator), "/")
}

// outline lists where each document starts, and each diagnostic's place and code.
func outline(s *model.Sources) (lines []string) {
	for _, doc := range s.Documents {
		lines = append(lines, filepath.ToSlash(doc.Root.Pos.Path()))
	}
	for _, d := range s.Diagnostics {
		lines = append(lines, filepath.ToSlash(d.Pos.Path())+" "+d.Code)
	}
	return lines
}

// readCase returns the files of an archive, whose last one is what is wanted.
// Its comment may have lines "link NAME TARGET".
func readCase(archive *txtar.Archive) tree {
	files := tree{}
	for _, f := range archive.Files[:len(archive.Files)-1] {
		files[f.Name] = string(f.Data)
	}
	for line := range strings.Lines(string(archive.Comment)) {
		if words := strings.Fields(line); len(words) == 3 && words[0] == "link" {
			files[words[1]] = "-> " + words[2]
		}
	}
	return files
}

// tripwire returns a local address that fails the test if anything connects to
// it. Its length is fixed, so that the columns after it are.
func tripwire(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var listening sync.WaitGroup
	listening.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			t.Error("loading opened a connection")
			conn.Close()
		}
	})
	t.Cleanup(func() {
		listener.Close()
		listening.Wait()
	})
	return fmt.Sprintf("127.0.0.1:%05d", listener.Addr().(*net.TCPAddr).Port)
}

// TestLoad loads each case from disk, and again as a revision. HOST in a file
// stands for a tripwire.
func TestLoad(t *testing.T) {
	t.Setenv("HELM_NAMESPACE", "of-this-user")
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			name, _ := filepath.Abs(name)
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			files := readCase(archive)
			var opts Options
			host := tripwire(t)
			for name, text := range files {
				files[name] = strings.ReplaceAll(text, "HOST", host)
			}
			load := func() string { return strings.ReplaceAll(describe(Load(t.Context(), ".", opts)), host, "HOST") }
			t.Chdir(files.write(t, t.TempDir()))
			got := load()
			want := &archive.Files[len(archive.Files)-1]
			if strings.Contains(got, "hunter2") {
				t.Errorf("a secret is shown:\n%s", got)
			}
			if *update {
				want.Data = []byte(got)
				if err := os.WriteFile(name, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Errorf("from disk (-want +got):\n%s", diff)
			}
			t.Chdir(t.TempDir())
			opts.Revision = files.revision()
			if diff := cmp.Diff(got, load()); diff != "" {
				t.Errorf("(-disk +revision):\n%s", diff)
			}
		})
	}
}

func TestOptions(t *testing.T) {
	const config = "apiVersion: fleetc.dev/v1\nkind: Config\n"
	files := tree{
		"repo/.git/HEAD": "", "repo/base/b.yaml": configMap("b"), "far/clusters.txt": configMap("far"), "far/more/m.yaml": configMap("m"),
		"repo/fleet/fleetc.yaml": config + "sources: [{path: .}, {path: ../base}]\ninventory: prod.yaml\n",
		"repo/fleet/prod.yaml":   configMap("prod"), "repo/fleet/out/o.yaml": configMap("o"), "alias": "-> repo",
		"nogit/fleet/fleetc.yaml": config + "sources: [{path: ../base}]\n", "nogit/base/b.yaml": configMap("b"),
	}
	t.Chdir(files.write(t, t.TempDir()))
	old := tree{"fleet/old.yaml": configMap("old")}.revision()
	for _, tt := range []struct {
		name, dir string
		opts      Options
		want      []string
	}{
		{"paths are as typed", "./alias/fleet/", Options{}, []string{"alias/fleet/out/o.yaml", "alias/base/b.yaml", "alias/fleet/prod.yaml"}},
		{"an inventory among the sources is read once", "repo/fleet", Options{Inventory: "alias/fleet/prod.yaml", Skip: []string{"alias/fleet/out", "absent", ""}},
			[]string{"repo/base/b.yaml", "repo/fleet/prod.yaml", "repo/fleet/out/o.yaml skipped-folder"}},
		{"the flag replaces the configured inventory", "repo/fleet", Options{Inventory: "far/clusters.txt"},
			[]string{"repo/fleet/out/o.yaml", "repo/base/b.yaml", "far/clusters.txt", "repo/fleet/fleetc.yaml unused-file"}},
		{"an inventory may be a folder", "repo/base", Options{Inventory: "far"}, []string{"repo/base/b.yaml", "far/more/m.yaml"}},
		{"a missing inventory", "repo/base", Options{Inventory: "absent"}, []string{"repo/base/b.yaml", " missing-file"}},
		{"a missing folder", "absent", Options{}, []string{" missing-file"}},
		{"a file for a folder", "repo/base/b.yaml", Options{}, []string{" unreadable"}},
		{"without git the folder is the limit", "nogit/fleet", Options{}, []string{"nogit/fleet/fleetc.yaml outside-repository"}},
		{"a revision replaces only the repository", "repo/fleet", Options{Revision: old, RevisionName: "main", Inventory: "far/more"},
			[]string{"main:repo/fleet/old.yaml", "far/more/m.yaml"}},
		{"a folder that the revision lacks", "repo/base", Options{Revision: old}, []string{" missing-file"}},
		{"a file that the revision cannot give", "repo/fleet", Options{Revision: damaged{old}}, []string{"repo/fleet/old.yaml unreadable"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if diff := cmp.Diff(tt.want, outline(Load(t.Context(), tt.dir, tt.opts))); diff != "" {
				t.Errorf("Load (-want +got):\n%s", diff)
			}
		})
	}
}

type damaged struct{ fstest.MapFS }

func (damaged) Open(string) (fs.File, error) { return nil, fs.ErrInvalid }

func TestSpecialFilesAreNeverOpened(t *testing.T) {
	t.Chdir(t.TempDir())
	fsys := tree{"k/kustomization.yaml": "configMapGenerator: [{name: a, files: [../socket]}]"}.revision()
	fsys["pipe.yaml"], fsys["socket"] = &fstest.MapFile{Mode: fs.ModeNamedPipe}, &fstest.MapFile{Mode: fs.ModeSocket}
	want := []string{"k/kustomization.yaml unreadable", "pipe.yaml unreadable"}
	if diff := cmp.Diff(want, outline(Load(t.Context(), ".", Options{Revision: fsys}))); diff != "" {
		t.Errorf("Load (-want +got):\n%s", diff)
	}
}

func TestStoppedLoadIsAnError(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if got := Load(ctx, tree{"a.yaml": configMap("a")}.write(t, t.TempDir()), Options{}); !got.Diagnostics.Has(model.Error) {
		t.Errorf("Load gave no error:\n%s", describe(got))
	}
}

func TestEncodingsBuildAlike(t *testing.T) {
	clean := tree{
		"fleetc.yaml":          "apiVersion: fleetc.dev/v1\nkind: Config\nsources: [{path: k, namespace: shop}]\n",
		"k/kustomization.yaml": "resources:\n  - a.yaml\nconfigMapGenerator: [{name: e, envs: [e.env]}]\n",
		"k/a.yaml":             configMap("a") + "data: {city: Zürich}\n---\n" + configMap("b"),
		"k/e.env":              "A=1\nB=2\n",
	}
	t.Chdir(t.TempDir())
	want := describe(Load(t.Context(), ".", Options{Revision: clean.revision()}))
	for name, encode := range map[string]func(string) string{
		"CRLF and BOM":     func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"UTF-16": func(s string) string {
			var data []byte
			for _, unit := range utf16.Encode([]rune("\uFEFF" + s)) {
				data = append(data, byte(unit), byte(unit>>8))
			}
			return string(data)
		},
	} {
		saved := tree{}
		for file, text := range clean {
			saved[file] = encode(text)
		}
		got := Load(t.Context(), ".", Options{Revision: saved.revision()})
		if diff := cmp.Diff(want, describe(got)); diff != "" || len(got.Documents) != 3 {
			t.Errorf("%s: %d documents (-clean +saved):\n%s", name, len(got.Documents), diff)
		}
	}
}

func FuzzLoad(f *testing.F) {
	const list = "{apiVersion: v1, kind: PodList, items: [{metadata: {name: a}, sops: {mac: x}}]}"
	f.Add("sources: [{path: k, namespace: a}]\nexclude: ['**/x']", "resources: [../a.yaml]\nnamePrefix: p", configMap("a"), "a.yaml")
	f.Add("allowRemovals: [{kind: A}]\nignore: [{code: a, path: b}]", "bases: [../a.yaml]\npatches: [{path: ../a.yaml}]", list, "k")
	f.Add("inventory: a.yaml\nout: k", "secretGenerator: [{name: s, envs: [../a.yaml], literals: [a=b]}]", "a=b", "..")
	f.Add("", "transformers: [../a.yaml]", "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, patch: 'a: b'}", ".")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, config, kustomization, manifest, link string) {
		// If a guard failed, these would send the fuzzer to some host. TestLoad covers them.
		text := strings.ToLower(config + kustomization + manifest)
		if slices.ContainsFunc([]string{"http", "git", "://", "@", "helm"}, func(s string) bool { return strings.Contains(text, s) }) {
			t.Skip()
		}
		files := tree{
			"fleetc.yaml":          "apiVersion: fleetc.dev/v1\nkind: Config\n" + config,
			"k/kustomization.yaml": kustomization, "a.yaml": manifest, "link": "-> " + link,
		}
		opts := Options{Revision: files.revision()}
		got := Load(t.Context(), dir, opts)
		for _, doc := range got.Documents {
			if !doc.Root.Is(model.Map) || doc.Root.Pos.File == nil {
				t.Errorf("document %s is no map, or has no position", doc.Root)
			}
		}
		if diff := cmp.Diff(outline(got), outline(Load(t.Context(), dir, opts))); diff != "" {
			t.Errorf("two loads differ:\n%s", diff)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for _, n := range []int{200, 2000} {
		files := tree{}
		for i := range n {
			files[fmt.Sprintf("apps/%d/%d.yaml", i/10, i)] = configMap(fmt.Sprint("c", i)) + "data:\n  a: b\n"
		}
		dir := files.write(b, b.TempDir())
		b.Run(fmt.Sprint(n, "files"), func(b *testing.B) {
			for b.Loop() {
				if got := len(Load(b.Context(), dir, Options{}).Documents); got != n {
					b.Fatalf("got %d documents", got)
				}
			}
		})
	}
}
