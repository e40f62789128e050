package observe

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/compiler/source"
	"github.com/fleetc/fleetc/compiler/source/dump"
	"github.com/fleetc/fleetc/model"
)

func ref(group, kind, namespace, name string) Ref {
	return Ref{model.ID{Group: group, Kind: kind, Namespace: namespace, Name: name}, "v1"}
}

var (
	settings = ref("", "ConfigMap", "shop", "settings")
	missing  = ref("", "ConfigMap", "shop", "--all")
	login    = ref("", "Secret", "shop", "login")
	gadget   = ref("example.com", "Gadget", "", "gadget")
)

func fakeOptions(t *testing.T) Options {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv(fakeVariable, "1")
	return Options{Dir: t.TempDir(), kubectl: self, Now: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)}
}

func load(t *testing.T, opts Options) *model.Dump {
	t.Helper()
	dumps, diags := source.LoadDumps(t.Context(), opts.Dir)
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	return dumps["c"]
}

func TestRun(t *testing.T) {
	for _, tt := range []struct {
		name, context string
		refs          []Ref
		want, err     string
	}{
		{"some exist", "good", []Ref{settings, missing, settings}, "live absent live", ""},
		{"none does", "good", []Ref{missing}, "absent", ""},
		{"a kind is not served", "good", []Ref{settings, ref("example.com", "Widget", "", "w"), ref("other.com", "Thing", "", "t")}, "live absent absent", ""},
		{"a kind is served in another version", "good", []Ref{gadget}, "live", ""},
		{"a kind has another scope", "good", []Ref{settings, ref("example.com", "Gadget", "shop", "gadget")}, "live unknown", ""},
		{"an API is down", "good", []Ref{settings, ref("metrics.example.com", "Metric", "", "m")}, "unknown unknown",
			"cannot tell whether Metric is served: kubectl: Error from server (ServiceUnavailable)"},
		{"forbidden", "forbidden", []Ref{settings}, "unknown", "kubectl: Error from server (Forbidden): configmaps is forbidden"},
		{"no answer", "slow", []Ref{settings}, "unknown", "no answer within 50ms"},
		{"not JSON", "chatty", []Ref{settings}, "unknown", "kubectl did not print a List"},
		{"the context is the cluster's name", "", []Ref{settings}, "unknown", `kubectl: context "c" does not exist`},
		{"a context is no option", "--raw=/apis", []Ref{settings}, "unknown", `kubectl: context "--raw=/apis" does not exist`},
	} {
		t.Run(tt.name, func(t *testing.T) {
			opts := fakeOptions(t)
			Run(t.Context(), opts, []Target{{"c", "good", []Ref{settings, login}}}) // nothing of this may remain
			if tt.context == "slow" {
				opts.Timeout = 50 * time.Millisecond
			}
			result := Run(t.Context(), opts, []Target{{"c", tt.context, tt.refs}})[0]
			d := load(t, opts)
			var got []string
			for _, r := range append(tt.refs, login) {
				live, known := d.Lookup(r.ID)
				got = append(got, map[[2]bool]string{{true, true}: "live", {true, false}: "absent", {}: "unknown"}[[2]bool{known, live != nil}])
			}
			if got, want := strings.Join(got, " "), tt.want+" unknown"; got != want {
				t.Errorf("the objects are %s, want %s", got, want)
			}
			if got := fmt.Sprint(result.Err); result.Err != nil && got != tt.err || result.Err == nil && tt.err != "" {
				t.Errorf("the error is %s, want %s", got, tt.err)
			}
		})
	}
}

func TestRunListsKindsWithManyObjects(t *testing.T) {
	for _, tt := range []struct {
		name, context    string
		namespaces, each int
		by               string
	}{
		{"a few objects", "good", 1, 4, "name"},
		{"many in a few namespaces", "good", 2, 5, "namespace"},
		{"a few in many namespaces", "good", 5, 2, "cluster"},
		{"without the right to list the cluster", "may-list-namespaces", 5, 5, "namespace"},
		{"without the right to list", "may-get", 5, 5, "name"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			var refs []Ref
			want := map[model.ID]string{}
			for i := range tt.namespaces * tt.each {
				r := ref("", "ConfigMap", fmt.Sprint("n", i/tt.each), fmt.Sprint("many-", i%tt.each))
				refs = append(refs, r)
				want[r.ID] = tt.by
			}
			opts := fakeOptions(t)
			if result := Run(t.Context(), opts, []Target{{"c", tt.context, refs}})[0]; result.Err != nil {
				t.Fatal(result.Err)
			}
			got := map[model.ID]string{}
			for id, o := range load(t, opts).Objects {
				got[id] = o.Root.Get("data", "by").AsString()
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("the dump (-want +got):\n%s", diff)
			}
		})
	}
}

func TestRunKeepsValuesButNoSecret(t *testing.T) {
	opts := fakeOptions(t)
	Run(t.Context(), opts, []Target{{"c", "good", []Ref{login, gadget}}})
	d := load(t, opts)
	secret := d.Objects[login.ID].Root
	if text := secret.String(); strings.Contains(text, "hunter2") || strings.Contains(text, "aHVudGVyMg") || strings.Contains(text, "last-applied") {
		t.Errorf("the dump holds %s", text)
	}
	if !dump.IsDigestOf(secret.Get("data", "password").AsString(), "aHVudGVyMg==") {
		t.Error("the digest does not compare")
	}
	got := []string{d.Time.String(), d.Objects[gadget.ID].Root.Get("size").Text, secret.Get("metadata", "annotations", "kustomize.toolkit.fluxcd.io/prune").Text}
	if diff := cmp.Diff([]string{opts.Now.String(), "9007199254740993", "disabled"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRunSparesOtherFiles(t *testing.T) {
	opts := fakeOptions(t)
	Run(t.Context(), opts, []Target{{"c", "good", []Ref{settings}}})
	theirs := filepath.Join(opts.Dir, "c", "mine.yaml")
	if err := os.WriteFile(theirs, []byte(fakeObjects["settings"]), 0o600); err != nil {
		t.Fatal(err)
	}
	if result := Run(t.Context(), opts, []Target{{"c", "good", []Ref{settings}}})[0]; result.Err == nil || load(t, opts) != nil {
		t.Errorf("an old file passes for part of the new dump: %+v", result)
	}
	if _, err := os.Stat(theirs); err != nil {
		t.Error(err)
	}
}

func TestRunReportsEachCluster(t *testing.T) {
	opts := fakeOptions(t)
	var got []string
	opts.Progress = func(done, total int) { got = append(got, fmt.Sprint(done, "/", total)) }
	for _, r := range Run(t.Context(), opts, []Target{{"a", "good", []Ref{settings, login}}, {"../b", "good", nil}, {"c", "good", nil}}) {
		got = append(got, fmt.Sprint(r))
	}
	want := []string{"1/3", "2/3", "3/3", "{a 2 <nil>}", `{../b 0 "../b" cannot be the name of a folder}`, "{c 0 <nil>}"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Run (-want +got):\n%s", diff)
	}
}

func TestKubectlErrorHidesCredentials(t *testing.T) {
	for stderr, want := range map[string]string{
		"cannot reach https://me:hunter2@example.com/api?token=hunter2&a=b":             "cannot reach https://me:***@example.com/api?token=***&a=b",
		"Authorization: Bearer abcdefgh.123":                                            "Authorization: Bearer ***",
		"expired: eyJhbGciOi.eyJzdWIi.c2ln":                                             "expired: ***",
		`cannot decode {"data": {"a": "eA=="}}`:                                         "cannot decode ***",
		`secrets "login" is forbidden`:                                                  `secrets "login" is forbidden`,
		"E0102 03:04:05.000000   12 memcache.go:265] noise\na\x1b[0m\na\x1b[0m\nb\nc\n": "a [0m; b; and more",
	} {
		if got := (&kubectlError{stderr: stderr}).Error(); got != "kubectl: "+want {
			t.Errorf("got %s\nwant kubectl: %s", got, want)
		}
	}
}
