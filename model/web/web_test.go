package web

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// A recorder answers every request itself, with a redirect if the query names one.
type recorder struct{}

func (recorder) RoundTrip(request *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	if to := request.URL.Query().Get("to"); to != "" {
		http.Redirect(reply, request, to, http.StatusFound)
	}
	return reply.Result(), nil
}

func get(t *testing.T, transport Transport, address string) error {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := (&http.Client{Transport: transport}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, err = io.ReadAll(response.Body)
	return err
}

func TestPlainHTTPIsForLoopbackOrOnRequest(t *testing.T) {
	for address, refused := range map[string]bool{
		"https://charts.example":                         false,
		"http://localhost:5000":                          false,
		"http://127.0.0.2":                               false,
		"http://[::1]:5000":                              false,
		"http://10.0.0.1:5000":                           true,
		"http://127.0.0.1.example":                       true,
		"https://charts.example?to=http://other.example": true,
	} {
		if err := get(t, Transport{Inner: recorder{}}, address); errors.Is(err, ErrPlainHTTP) != refused {
			t.Errorf("%s: %v", address, err)
		}
		if err := get(t, Transport{Inner: recorder{}, PlainHTTP: true}, address); err != nil {
			t.Errorf("%s on request: %v", address, err)
		}
	}
}

func TestStalledRequestEnds(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/body" {
			_, _ = io.WriteString(w, "{")
			http.NewResponseController(w).Flush()
		}
		<-request.Context().Done()
	}))
	defer server.Close()
	transport := Transport{Inner: server.Client().Transport, Silence: 50 * time.Millisecond}
	for _, path := range []string{"/headers", "/body"} {
		if err := get(t, transport, server.URL+path); err == nil || !strings.Contains(err.Error(), "was silent") {
			t.Errorf("%s: %v", path, err)
		}
	}
}
