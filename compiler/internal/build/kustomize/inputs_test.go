package kustomize

import "testing"

func TestGitPattern(t *testing.T) {
	for entry, want := range map[string]bool{
		"git@example.com:org/repo": true, "me@example.com/org/repo": true, "github.com/org/repo//base": true, "github.com:org/repo": true,
		"../base": false, "getty@tty1.yaml": false, "./github.com/org/repo": false, "github.company/base": false,
	} {
		if got := gitPattern().MatchString(entry); got != want {
			t.Errorf("%s is a git repository: got %t, want %t", entry, got, want)
		}
	}
}
