package gitops

import (
	"strings"
	"testing"
)

func TestURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.com/org/repo.git":     "https://example.com/org/repo.git",
		"ssh://git@example.com:2222/org/repo":  "ssh://git@example.com:2222/org/repo",
		"git@example.com:org/repo.git":         "ssh://git@example.com/org/repo.git",
		"example.com:/srv/repo":                "ssh://example.com/srv/repo",
		"git@ssh.example.com:v3/org/team/repo": "ssh://git@ssh.example.com/v3/org/team/repo",
		"https://example.com/{{.path}}":        "https://example.com/%7B%7B.path%7D%7D",

		"":                                       "",
		"../repo":                                "",
		"/srv/repo":                              "",
		`C:\repo`:                                "",
		"file:///srv/repo":                       "",
		"git://example.com/repo":                 "",
		"codecommit::eu-west-1://repo":           "",
		"https://hunter2@example.com/repo":       "",
		"https://example.com/repo?token=hunter2": "",
		"ssh://git:hunter2@example.com/repo":     "",
		"git:hunter2@example.com:repo":           "",
		"https://example.com/a\nb":               "",
	} {
		got, err := URL(address)
		if got != want || (err != nil) != (want == "") || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("URL(%q) = %q, %v; want %q", address, got, err, want)
		}
	}
}

func TestClustersPath(t *testing.T) {
	for folder, want := range map[string]string{"": "clusters", ".": "clusters", "a b/out/": "a b/out/clusters", "../out": "", "/out": "", "out*": "", "a\nb": ""} {
		if got, err := ClustersPath(folder); got != want || (err != nil) != (want == "") {
			t.Errorf("ClustersPath(%q) = %q, %v; want %q", folder, got, err, want)
		}
	}
}

func TestFillKeepsStrings(t *testing.T) {
	got := Fill("%s %s %s %s", "main", "1.10", "yes", "a #b")
	if want := `main "1.10" "yes" 'a #b'`; got != want {
		t.Errorf("Fill = %s, want %s", got, want)
	}
}
