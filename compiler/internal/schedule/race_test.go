package schedule

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// labelledFleet returns clusters with some of the labels a, b and c, which have 2, 5 and 20 values.
func labelledFleet(r *rand.Rand) *Fleet {
	var all model.ClusterSet
	for i := range 1 + r.IntN(40) {
		c := &model.Cluster{Name: fmt.Sprintf("c%02d", i), Index: i, Labels: map[string]string{}}
		for j, values := range []int{2, 5, 20} {
			if r.IntN(8) > 0 {
				c.Labels["abc"[j:j+1]] = fmt.Sprint("v", r.IntN(values))
			}
		}
		all = append(all, c)
	}
	return NewFleet(all)
}

// pickByScanning is PickN as KubeFleet does it: every cluster is scored for every pick.
func pickByScanning(left []Pick, n int, spread *Spread) (picked []Pick) {
	left = slices.Clone(left)
	for len(picked) < n {
		best := -1
		for i := range left {
			left[i].Incumbent = left[i].Incumbent && len(picked) == 0
			if spread.rate(&left[i]) && (best < 0 || comparePicks(left[i], left[best]) < 0) {
				best = i
			}
		}
		if best < 0 {
			break
		}
		picked = append(picked, left[best])
		spread.Add(left[best].Cluster)
		left = slices.Delete(left, best, best+1)
	}
	return picked
}

func TestPickNAgreesWithScanning(t *testing.T) {
	for seed := range uint64(2000) {
		r := rand.New(rand.NewPCG(seed, 0))
		fleet := labelledFleet(r)
		var constraints []SpreadConstraint
		for _, j := range r.Perm(4)[:1+r.IntN(3)] {
			constraints = append(constraints, SpreadConstraint{Label: "abcd"[j : j+1], MaxSkew: 1 + r.IntN(3), Soft: r.IntN(2) == 0})
		}
		fast := fleet.NewSpread(constraints)
		slow := fleet.NewSpread(constraints)
		var candidates []Pick
		for _, c := range fleet.All {
			if r.IntN(6) == 0 {
				fast.Add(c)
				slow.Add(c)
			} else if r.IntN(6) > 0 {
				candidates = append(candidates, Pick{Cluster: c, Affinity: r.IntN(3), Incumbent: r.IntN(3) == 0})
			}
		}
		n := r.IntN(len(fleet.All) + 1)
		if got, want := PickN(candidates, n, fast), pickByScanning(candidates, n, slow); !slices.Equal(got, want) {
			t.Fatalf("seed %d: PickN = %v, want %v", seed, got, want)
		}
	}
}

func TestMatchingAgreesWithTheSelector(t *testing.T) {
	for seed := range uint64(500) {
		r := rand.New(rand.NewPCG(seed, 0))
		fleet := labelledFleet(r)
		expressions := ""
		for range r.IntN(3) {
			operator := r.IntN(len(operators))
			values := ""
			if operator < 2 {
				values = fmt.Sprintf("v%d, v%d", r.IntN(4), r.IntN(4))
			}
			expressions += fmt.Sprintf("{key: %c, operator: %s, values: [%s]}, ", 'a'+r.IntN(4), operators[operator], values)
		}
		written, err := yaml.ParseValue([]byte("matchExpressions: [" + expressions + "]"))
		if err != nil {
			t.Fatal(err)
		}
		s := fleet.ParseValue(written)
		want := fleet.All.Filter(func(c *model.Cluster) bool { return s.Matches(c.Labels) })
		if got := fleet.Matching(s); !got.Equal(want) {
			t.Fatalf("seed %d: %s matches %v, want %v", seed, s, got.Names(), want.Names())
		}
	}
}
