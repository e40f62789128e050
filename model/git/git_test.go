package git

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/fleetc/fleetc/model/web"
)

func newRepository(t *testing.T) (dir string) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir = t.TempDir()
	if _, err := (Command{Dir: dir, Args: []string{"init"}}).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestVariablesOfAHookAreDropped(t *testing.T) {
	dir := newRepository(t)
	other := filepath.Join(newRepository(t), ".git")
	t.Setenv("GIT_DIR", other)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(other, "index"))
	t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(other, "objects"))
	ask := Command{Dir: dir, Args: []string{"rev-parse", "--git-dir", "--git-path", "index", "--git-path", "objects"}}
	if got, err := ask.Run(t.Context()); got != ".git\n.git/index\n.git/objects" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPlainHTTPIsForLoopbackOrOnRequest(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusTeapot)
	}))
	defer server.Close()
	dir := newRepository(t)
	t.Setenv("no_proxy", "")
	t.Setenv("NO_PROXY", "")
	for _, tt := range []struct {
		address            string
		requested, refused bool
	}{
		{address: server.URL},
		{address: "http://git.example/fleet", refused: true},
		{address: "http://git.example/fleet", requested: true},
	} {
		// As the proxy, the server gets the requests for any host.
		_, err := Command{
			Dir: dir, Args: []string{"ls-remote", tt.address}, Config: []string{"http.proxy=" + server.URL},
			Remote: tt.address, PlainHTTP: tt.requested,
		}.Run(t.Context())
		if errors.Is(err, web.ErrPlainHTTP) != tt.refused || Said(err, "418") == tt.refused {
			t.Errorf("%+v: %v", tt, err)
		}
	}
}
