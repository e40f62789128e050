package amend

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSettingClusters(t *testing.T) {
	const start = "kind: Other\n---\n# The fleet.\nkind: Inventory\nclusters:\n"
	settings := map[string][]Setting{"a": {
		{Key: "kubernetesVersion", Value: "1.34.3"},
		{Key: "allocatable", Within: []Setting{{Key: "cpu", Value: "8"}, {Key: "pods", Value: "110"}}},
	}}
	for _, tt := range []struct{ name, before, after string }{
		{
			"new keys in a block",
			"  - name: a # first\n    labels:\n      env: prod\n  - name: b\n",
			"  - name: a # first\n    kubernetesVersion: 1.34.3\n    allocatable: {cpu: 8, pods: 110}\n    labels:\n      env: prod\n  - name: b\n",
		},
		{
			"new keys in a flow map",
			"- {name: \"a\", labels: {env: prod}} # first\n",
			"- {name: \"a\", kubernetesVersion: 1.34.3, allocatable: {cpu: 8, pods: 110}, labels: {env: prod}} # first\n",
		},
		{
			"old values keep their quotes and comments",
			"- name: a\n  kubernetesVersion: '1.33' # soon\n  allocatable:\n    cpu: 4 # two nodes\n",
			"- name: a\n  kubernetesVersion: '1.34.3' # soon\n  allocatable:\n    cpu: 8 # two nodes\n    pods: 110\n",
		},
		{
			"all on one line",
			"- {allocatable: {cpu: 64}, name: a, kubernetesVersion: 1.33}\n",
			"- {allocatable: {cpu: 8, pods: 110}, name: a, kubernetesVersion: 1.34.3}\n",
		},
		{
			"an alias gives way",
			"- {name: b, allocatable: &small {cpu: 2}}\n- {name: a, kubernetesVersion: 1.34.3, allocatable: *small}\n",
			"- {name: b, allocatable: &small {cpu: 2}}\n- {name: a, kubernetesVersion: 1.34.3, allocatable: {cpu: 8, pods: 110}}\n",
		},
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			t.Run(tt.name, func(t *testing.T) {
				save := func(text string) string { return strings.ReplaceAll(start+text, "\n", newline) }
				got, _, err := setClusters(save(tt.before), settings)
				if diff := cmp.Diff(save(tt.after), got); diff != "" || err != nil {
					t.Errorf("%v (-want +got):\n%s", err, diff)
				}
			})
		}
	}
	shared := start + "- {name: a, allocatable: &small {cpu: 2}}\n- {name: b, allocatable: *small}\n"
	if _, _, err := setClusters(shared, settings); !errors.Is(err, errLayout) {
		t.Errorf("a value that another cluster shares gives %v, want a refusal", err)
	}
}
