//go:build e2e

package e2e

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

var push = []string{"render", "--branch=rendered", "--push"}

// newRemote makes the bare repository remote.git, and the clone author, which has
// pushed the starter there.
func newRemote(t *testing.T) (w, author workspace) {
	w = newWorkspace(t)
	w.run("git", "init", "--bare", "--initial-branch=main", "remote.git")
	w.run("git", "init", "--initial-branch=main", "author")
	author = w.in("author")
	author.run("git", "remote", "add", "origin", w.path("remote.git"))
	author.run("fleetc", "init")
	author.merge("Start")
	return w, author
}

// merge commits all changes and pushes them.
func (w workspace) merge(subject string) {
	w.Helper()
	w.run("git", "add", "--all")
	w.run("git", "commit", "--message="+subject)
	w.run("git", "push", "--set-upstream", "origin", "HEAD")
}

// checkout clones as CI does: one commit of one branch.
func (w workspace) checkout(name, branch string) workspace {
	w.Helper()
	w.run("git", "clone", "--depth=1", "--branch="+branch, "file://"+w.path("remote.git"), name)
	return w.in(name)
}

// published returns a file of the remote's output.
func (w workspace) published(file string) string {
	w.Helper()
	return w.in("remote.git").run("git", "show", "rendered:"+file)
}

const stagingDeployment = "clusters/staging/hello/hello/deployment.apps_hello.yaml"

// Each publisher has a source branch of its own, so that all have something to push.
func TestEightConcurrentPublishers(t *testing.T) {
	w, author := newRemote(t)
	var clones []workspace
	for i := range 8 {
		branch := fmt.Sprint("source-", i)
		author.run("git", "checkout", "-b", branch, "main")
		author.replace("apps/hello.yaml", "nginx:1.28", "nginx:"+branch)
		author.merge(branch)
		clones = append(clones, w.checkout(branch, branch))
	}
	errs := make([]error, len(clones))
	var publishers sync.WaitGroup
	for i, clone := range clones {
		publishers.Go(func() { _, errs[i] = clone.try("fleetc", append(push, fmt.Sprint("--source-branch=source-", i))...) })
	}
	publishers.Wait()
	w.check(errors.Join(errs...))

	remote := w.in("remote.git")
	remote.run("git", "fsck", "--strict", "--full")
	w.equal("commits", remote.run("git", "rev-list", "--count", "rendered"), "8")
	w.equal("commits in a line", remote.run("git", "rev-list", "--count", "--first-parent", "rendered"), "8")
	for commit := range strings.FieldsSeq(remote.run("git", "rev-list", "rendered")) {
		source := strings.TrimSpace(remote.run("git", "log", "-1", "--format=%(trailers:key=Source-Commit,valueonly)", commit))
		w.contains(remote.run("git", "show", commit+":"+stagingDeployment), "nginx:"+remote.run("git", "log", "-1", "--format=%s", source))
	}
}

func TestOlderSourceStepsAside(t *testing.T) {
	w, author := newRemote(t)
	older := w.checkout("older", "main")
	author.replace("apps/hello.yaml", "nginx:1.28", "nginx:newer")
	author.merge("Upgrade")

	w.contains(older.run("fleetc", push...), "Pushed nothing")
	w.contains(w.checkout("newer", "main").run("fleetc", push...), "to origin/rendered")
	w.contains(older.run("fleetc", push...), "Pushed nothing")
	older.run("git", "checkout", "--detach")
	w.contains(older.run("fleetc", push...), "Pushed nothing")
	w.contains(older.run("fleetc", append(push, "--source-branch=main")...), "Pushed nothing")

	w.contains(w.published(stagingDeployment), "nginx:newer")
	w.equal("commits", w.in("remote.git").run("git", "rev-list", "--count", "rendered"), "1")
}

// actions/checkout keeps its token as a header, in a file that the repository's
// configuration includes on a condition.
func TestPushWithHeaderCredential(t *testing.T) {
	w, _ := newRemote(t)
	credential := "basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:hunter2"))
	backend := &cgi.Handler{
		Path: filepath.Join(w.run("git", "--exec-path"), "git-http-backend"),
		Env:  append([]string{"GIT_PROJECT_ROOT=" + w.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ci"}, w.env...),
	}
	server := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		if request.Header.Get("Authorization") != credential {
			http.Error(response, "no token", http.StatusForbidden)
			return
		}
		backend.ServeHTTP(response, request)
	}))
	defer server.Close()
	ci := w.checkout("ci", "main")
	ci.run("git", "remote", "set-url", "origin", server.URL+"/remote.git")
	w.contains(ci.fails("fleetc", push...), "403")

	w.run("git", "config", "--file=credentials", "http."+server.URL+"/.extraheader", "AUTHORIZATION: "+credential)
	ci.run("git", "config", "includeIf.gitdir:"+ci.run("git", "rev-parse", "--absolute-git-dir")+".path", w.path("credentials"))
	ci.run("fleetc", push...)
	w.contains(w.published(stagingDeployment), "nginx:1.28")
}

func TestLabelTypoNeedsApprovalOnce(t *testing.T) {
	w, author := newRemote(t)
	author.run("fleetc", push...)
	retype := func(old, now string) {
		author.replace("policies/hello.yaml", "key: "+old+",", "key: "+now+",")
		author.merge("Select by " + now)
	}

	retype("env", "evn")
	refusal := author.fails("fleetc", push...)
	w.contains(refusal, "error[removal]")
	w.contains(w.published(stagingDeployment), "nginx")

	approval := regexp.MustCompile(`allowRemovals:\n( +- .*\n)+`).FindString(refusal)
	author.write("fleetc.yaml", author.read("fleetc.yaml")+approval)
	author.merge("Approve")
	author.run("fleetc", push...)
	w.contains(w.published("clusters/staging/hello/kustomization.yaml"), "resources: []")

	retype("evn", "env")
	author.run("fleetc", push...)
	retype("env", "evn")
	w.contains(author.fails("fleetc", push...), "error[removal]")
}
