package dump

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/model"
)

func TestMarkerFormat(t *testing.T) {
	marker := Marker{time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), []model.ID{
		{Kind: "Namespace", Name: `a "b"`}, {Group: "apps", Kind: "Deployment", Namespace: "shop", Name: "web"}}}
	const text = `{
  "version": 1,
  "time": "2026-01-02T03:04:05Z",
  "asked": [
    {"kind":"Namespace","name":"a \"b\""},
    {"group":"apps","kind":"Deployment","namespace":"shop","name":"web"}
  ]
}
`
	if diff := cmp.Diff(text, string(marker.Bytes())); diff != "" {
		t.Errorf("Bytes (-want +got):\n%s", diff)
	}
	got, err := ParseMarker([]byte(text))
	if diff := cmp.Diff(marker, got); err != nil || diff != "" {
		t.Errorf("ParseMarker: %v (-want +got):\n%s", err, diff)
	}
	for n := range len(text) - 1 {
		if _, err := ParseMarker([]byte(text[:n])); err == nil {
			t.Errorf("a marker cut to %d bytes was accepted", n)
		}
	}
}

func TestParseMarkerRefuses(t *testing.T) {
	const start = `{"version": 1, "time": "2026-01-02T03:04:05Z"`
	for text, newer := range map[string]bool{
		`{"version": 2, "time": 5}`: true, `{"version": 1, "asked": []}`: false, start + `}`: false,
		start + `, "asked": [{"kind": "K"}]}`: false, start + `, "asked": [], "extra": 1}`: false, start + `, "asked": []} {}`: false,
	} {
		if _, err := ParseMarker([]byte(text)); err == nil || errors.Is(err, ErrNewer) != newer {
			t.Errorf("ParseMarker(%s): %v", text, err)
		}
	}
}

func TestDigest(t *testing.T) {
	d := Digest("hunter2")
	if strings.Contains(d, "hunter2") || d == Digest("hunter2") {
		t.Errorf("%s gives its value away", d)
	}
	if !IsDigestOf(d, "hunter2") || IsDigestOf(d, "hunter3") || IsDigestOf("hunter2", "hunter2") {
		t.Errorf("%s does not stand for its value alone", d)
	}
	// The second test case of RFC 4231.
	if !IsDigestOf("fleetc-hmac-sha256:Jefe:5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843", "what do ya want for nothing?") {
		t.Error("the format has changed")
	}
}
