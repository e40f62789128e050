package agent

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"
)

func TestNamesFitALabelAndDiffer(t *testing.T) {
	longest := strings.Repeat("f", MaxFleet)
	seen := map[string]bool{}
	for n := range 100 {
		cluster := strings.Repeat("c", n%7) + strings.Repeat("a.", n) + "z"
		for _, name := range []string{FluxRoot(longest, cluster), longest + "-" + FluxUnit("web", cluster)} {
			valid := len(validation.IsValidLabelValue(name))+len(validation.IsDNS1123Subdomain(name)) == 0
			if !valid || seen[name] {
				t.Errorf("the name %s is not valid, or is taken", name)
			}
			seen[name] = true
		}
	}
}
