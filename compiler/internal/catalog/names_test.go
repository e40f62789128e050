package catalog

import (
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

func TestNameRulesAreTheAPIServers(t *testing.T) {
	rules := []struct {
		rule   nameRule
		faults func(string) []string
	}{
		{label, validation.IsDNS1123Label},
		{subdomain, validation.IsDNS1123Subdomain},
		{labelKey, validation.IsQualifiedName},
		{labelValue, validation.IsValidLabelValue},
		{dataKey, validation.IsConfigMapKey},
	}
	pieces := []string{"a", "z", "0", "A", "-", "_", ".", "/", " ", "é", strings.Repeat("a", 62), strings.Repeat("a", 252)}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		name := ""
		for range random.IntN(5) {
			name += pieces[random.IntN(len(pieces))]
		}
		for _, tt := range rules {
			if faults := tt.faults(name); tt.rule.allows(name) != (len(faults) == 0) {
				t.Fatalf("the rule %q differs on %q, of which the API server says %q", tt.rule.wording, name, faults)
			}
		}
	}
}
