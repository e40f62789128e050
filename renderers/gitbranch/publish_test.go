package gitbranch

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/internal/treetest"
)

type compileFunc = func(*model.Tree) (*model.Tree, string, error)

func compileTo(version string) compileFunc {
	return func(*model.Tree) (*model.Tree, string, error) { return output(version).Tree(), "Summary", nil }
}

func (r repo) publish(sourceBranch string, compile compileFunc) (Publication, error) {
	return r.open().Publish(r.t.Context(), PublishOptions{Branch: "rendered", SourceBranch: sourceBranch}, compile)
}

func (r repo) mustPublish(want Outcome, compile compileFunc) Publication {
	r.t.Helper()
	result, err := r.publish("", compile)
	check(r.t, err)
	same(r.t, want, result.Outcome)
	return result
}

func TestPublishFromEveryKindOfClone(t *testing.T) {
	for _, flags := range []string{"--single-branch", "--no-single-branch", "--depth=1", "--depth=1 --filter=blob:none", "--depth=1 --filter=tree:0"} {
		t.Run(flags, func(t *testing.T) {
			origin, author := newOrigin(t)
			author.mustPublish(Published, compileTo("first"))
			author.mustPublish(Published, compileTo("second"))
			r := origin.clone(strings.Fields(flags)...)
			shallow := r.git("rev-parse", "--is-shallow-repository")
			for round := range 2 {
				theirs := fmt.Sprint("theirs", round)
				if round == 0 && flags != "--no-single-branch" {
					theirs = "second"
				} else {
					author.mustPublish(Published, compileTo(theirs))
				}
				got := r.mustPublish(Published, func(previous *model.Tree) (*model.Tree, string, error) {
					same(t, output(theirs), treetest.Flatten(t, previous))
					return compileTo("ours")(previous)
				})
				tip := origin.git("rev-parse", "rendered")
				same(t, Publication{Outcome: Published, Commit: tip}, got)
				same(t, tip+"\n"+tip, r.git("rev-parse", "rendered", "origin/rendered"))
			}
			r.mustPublish(Unchanged, compileTo("ours"))
			same(t, output("ours"), origin.rendered())
			same(t, shallow, r.git("rev-parse", "--is-shallow-repository"))
			source := origin.git("rev-parse", "main")
			same(t, "Render "+source[:7]+": Add the app\n\nSummary\n\nSource-Commit: "+source+"\nSource-Branch: main\nCo-authored-by: Ada <ada@example.com>",
				origin.git("log", "-1", "--format=%B", "rendered"))
			origin.fsck()
		})
	}
}

func TestEightPublishersMakeOneHistory(t *testing.T) {
	const publishers = 8
	origin, _ := newOrigin(t)
	var compiled, done sync.WaitGroup
	compiled.Add(publishers)
	for i := range publishers {
		r := origin.clone("--depth=1")
		allCompile := sync.OnceFunc(func() { compiled.Done(); compiled.Wait() })
		done.Go(func() {
			defer allCompile()
			result, err := r.publish("", func(previous *model.Tree) (*model.Tree, string, error) {
				allCompile() // so that all start from the same tip
				all := treetest.Flatten(t, previous)
				all[fmt.Sprintf("clusters/c%d/file", i)] = "x"
				return all.Tree(), "", nil
			})
			if err != nil || result.Outcome != Published {
				t.Errorf("publisher %d: %+v, %v", i, result, err)
			}
		})
	}
	done.Wait()
	same(t, publishers, len(origin.rendered()))
	same(t, fmt.Sprint(publishers), origin.git("rev-list", "--count", "--no-merges", "rendered"))
	same(t, "", origin.git("rev-list", "--merges", "rendered"))
	origin.fsck()
}

func TestOlderSourceStepsAside(t *testing.T) {
	origin, author := newOrigin(t)
	old := origin.clone("--depth=1")
	old.git("checkout", "--detach")
	_, err := old.publish("", compileTo("old"))
	wantError(t, err, "HEAD is detached")
	_, err = old.publish("trunk", compileTo("old"))
	wantError(t, err, "no source branch trunk")

	compiles := 0
	for range 2 { // overtaken while it compiles, and then run again
		result, err := old.publish("main", func(previous *model.Tree) (*model.Tree, string, error) {
			compiles++
			author.commit("Newer", nil)
			author.git("push")
			author.mustPublish(Published, compileTo("new"))
			return compileTo("old")(previous)
		})
		check(t, err)
		same(t, Superseded, result.Outcome)
		same(t, output("new"), origin.rendered())
	}
	same(t, 1, compiles)
}

func TestAnotherSourceBranchMustBeNamed(t *testing.T) {
	origin, author := newOrigin(t)
	author.mustPublish(Published, compileTo("main"))
	feature := origin.clone()
	feature.git("switch", "--create", "try")
	feature.commit("Try", nil)
	feature.git("push", "-u", "origin", "try")
	_, err := feature.publish("", compileTo("try"))
	wantError(t, err, "HEAD follows origin/try, and the clusters follow main")

	// Named, it takes over, even with the same content.
	_, err = feature.publish("try", compileTo("main"))
	check(t, err)
	_, err = author.publish("", compileTo("next"))
	wantError(t, err, "the clusters follow try")

	// Once it is gone, the default branch stands in.
	origin.git("branch", "-D", "try")
	author.mustPublish(Published, compileTo("next"))
}

func TestOutputThatRecordsNoSourceFollowsTheDefaultBranch(t *testing.T) {
	_, r := newOrigin(t)
	r.render(output("1").Tree())
	r.git("push", "origin", "rendered")
	r.git("switch", "--create", "try")
	r.git("push", "-u", "origin", "try")
	_, err := r.publish("", compileTo("2"))
	wantError(t, err, "the clusters follow main")
	r.git("switch", "main")
	r.mustPublish(Published, compileTo("2"))
}

func TestPublishRefusals(t *testing.T) {
	origin, r := newOrigin(t)
	failure := errors.New("does not compile")
	_, err := r.publish("", func(*model.Tree) (*model.Tree, string, error) { return nil, "", failure })
	same(t, true, errors.Is(err, failure))
	_, err = r.publish("rendered", compileTo("1"))
	wantError(t, err, "holds the source")

	dirty := origin.clone()
	dirty.write(files{"fleet/new.yaml": ""})
	_, err = dirty.publish("", compileTo("1"))
	wantError(t, err, `"fleet/new.yaml"; commit or remove`)
	ahead := origin.clone()
	ahead.commit("Not pushed", nil)
	_, err = ahead.publish("", compileTo("1"))
	wantError(t, err, "HEAD has commits that origin/main lacks")
	_, err = origin.clone("--sparse").publish("", compileTo("1"))
	wantError(t, err, "not checked out")

	origin.hook("pre-receive", "echo protected branch; exit 1")
	compiles := 0
	_, err = r.publish("", func(previous *model.Tree) (*model.Tree, string, error) {
		compiles++
		return compileTo("1")(previous)
	})
	wantError(t, err, "was refused")
	wantError(t, err, "protected branch")
	same(t, 1, compiles)
	same(t, "", origin.git("branch", "--list", "rendered")+r.git("branch", "--list", "rendered"))

	origin.hook("pre-receive", "")
	r.mustPublish(Published, compileTo("1"))
	origin.git("branch", "-D", "rendered")
	_, err = r.publish("", compileTo("2"))
	wantError(t, err, "is gone from origin")
}

func TestLocalBranchFollowsUnlessThatLosesWork(t *testing.T) {
	_, r := newOrigin(t)
	r.render(output("1").Tree())
	same(t, r.mustPublish(Published, compileTo("1")).Commit, r.git("rev-parse", "rendered"))

	mine := r.render(output("mine").Tree())
	note := r.mustPublish(Published, compileTo("2")).Note
	same(t, true, strings.Contains(note, "never published"))
	same(t, mine, r.git("rev-parse", "rendered"))
}

func TestPublishOverHTTP(t *testing.T) {
	origin, _ := newOrigin(t)
	origin.git("config", "http.receivepack", "true")
	git, err := exec.LookPath("git")
	check(t, err)
	backend := &cgi.Handler{
		Path: git, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + origin.dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != "basic dGVzdA==" {
			http.Error(w, "no entry", http.StatusForbidden)
			return
		}
		backend.ServeHTTP(w, request)
	}))
	defer server.Close()

	r := origin.clone("--depth=1")
	r.git("remote", "set-url", "origin", strings.Replace(server.URL, "://", "://hunter2:hunter2@", 1)+"/?token=hunter2")
	_, err = r.publish("", compileTo("1"))
	wantError(t, err, "403")
	same(t, false, strings.Contains(err.Error(), "hunter2"))

	// As actions/checkout does it: a header, in a file that is included.
	credentials := filepath.Join(t.TempDir(), "credentials")
	r.git("config", "--file", credentials, "http."+server.URL+"/.extraheader", "AUTHORIZATION: basic dGVzdA==")
	r.git("config", "includeIf.gitdir:"+r.git("rev-parse", "--absolute-git-dir")+".path", credentials)
	r.git("remote", "set-url", "origin", server.URL+"/")
	r.mustPublish(Published, compileTo("1"))
	same(t, output("1"), origin.rendered())
}

func TestRemoteURL(t *testing.T) {
	r := newRepo(t)
	_, err := r.open().RemoteURL(t.Context(), "origin")
	wantError(t, err, "no remote named origin")
	for address, want := range map[string]string{
		"https://user:p@ss@example.com/a.git":   "https://example.com/a.git",
		"https://token@example.com/a.git?key=1": "https://example.com/a.git",
		"https://example.com/@team/a.git":       "https://example.com/@team/a.git",
		"ssh://git:secret@example.com/a.git":    "ssh://git@example.com/a.git",
		"https://user:a/b@example.com/a.git":    "https://example.com/a.git",
		"git@example.com:team/a.git":            "git@example.com:team/a.git",
	} {
		r.git("config", "remote.origin.url", address)
		got, err := r.open().RemoteURL(t.Context(), "origin")
		check(t, err)
		same(t, want, got)
	}
}
