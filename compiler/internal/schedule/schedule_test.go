package schedule

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/fleetc/fleetc/model"
)

func clusters(n int) (set model.ClusterSet) {
	for i := range n {
		set = append(set, &model.Cluster{Name: fmt.Sprintf("c%04d", i), Index: i})
	}
	return set
}

func counts(seats []Seat) (replicas []int64) {
	for _, s := range seats {
		replicas = append(replicas, s.Replicas)
	}
	return replicas
}

// apportionOneByOne is the method as it is defined.
func apportionOneByOne(n int64, seats []Seat, backwards bool) {
	for range n {
		best := &seats[0]
		for i := range seats {
			s := &seats[i]
			order := cmp.Or(cmp.Compare(s.quotient(s.Replicas), best.quotient(best.Replicas)), cmp.Compare(best.Replicas, s.Replicas))
			if order > 0 || order == 0 && backwards {
				best = s
			}
		}
		best.Replicas++
	}
}

func TestApportionAgreesWithTheDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var seats []Seat
		scale := []int64{2, 10, 1000, Unlimited}[r.IntN(4)]
		for _, c := range clusters(1 + r.IntN(9)) {
			seats = append(seats, Seat{Cluster: c, Weight: r.Int64N(scale)})
		}
		seats[0].Weight++
		want := slices.Clone(seats)
		n := r.Int64N(200)
		backwards := r.IntN(2) == 0
		apportionOneByOne(n, want, backwards)
		if Apportion(n, seats, backwards); !slices.Equal(seats, want) {
			t.Fatalf("%d replicas: got %v, want %v", n, seats, want)
		}
	}
}

func TestApportionTheLargestCount(t *testing.T) {
	set := clusters(3)
	seats := []Seat{{Cluster: set[0], Weight: 1}, {Cluster: set[1], Weight: 1}, {Cluster: set[2], Weight: 2}}
	Apportion(Unlimited, seats, false)
	if diff := gocmp.Diff([]int64{1 << 29, 1 << 29, 1<<30 - 1}, counts(seats)); diff != "" {
		t.Errorf("replicas (-want +got):\n%s", diff)
	}
}

// chooseRegionsByListing is the search as Karmada does it.
func chooseRegionsByListing(all []*region, bounds Bounds, minClusters int) []*region {
	slices.SortFunc(all, smallestFirst)
	var found [][]*region
	size := func(regions []*region) (weight int64, clusters int) {
		for _, r := range regions {
			weight = weight + r.weight
			clusters = clusters + len(r.members)
		}
		return weight, clusters
	}
	var list func(taken []*region, from int)
	list = func(taken []*region, from int) {
		if _, clusters := size(taken); len(taken) >= bounds.Min && clusters >= minClusters {
			found = append(found, slices.SortedFunc(slices.Values(taken), heaviestFirst))
			return
		}
		for i := from; i < len(all) && len(taken) < bounds.Max; i++ {
			list(append(taken, all[i]), i+1)
		}
	}
	list(nil, 0)
	slices.SortStableFunc(found, func(a, b []*region) int {
		weightA, clustersA := size(a)
		weightB, clustersB := size(b)
		return cmp.Or(cmp.Compare(weightB, weightA), cmp.Compare(clustersB, clustersA))
	})
	var chosen []*region
	for _, candidate := range found {
		if chosen == nil || len(candidate) < len(chosen) && slices.Equal(candidate, chosen[:len(candidate)]) {
			chosen = candidate
		}
	}
	return chosen
}

func randomRegions(r *rand.Rand, n int) (all []*region) {
	for i := range n {
		all = append(all, &region{name: fmt.Sprint("r", i), members: make([]*Candidate, 1+r.IntN(5)), weight: 1000 * r.Int64N(4)})
	}
	return all
}

func TestRegionSearchAgreesWithListingEverySubset(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		all := randomRegions(r, 1+r.IntN(8))
		least := 1 + r.IntN(4)
		bounds := Bounds{least, least + r.IntN(4)}
		minClusters := 1 + r.IntN(14)
		if got, want := chooseRegions(all, bounds, minClusters), chooseRegionsByListing(all, bounds, minClusters); !slices.Equal(got, want) {
			t.Fatalf("%+v with %d clusters: got %v, want %v", bounds, minClusters, got, want)
		}
	}
}

func TestFilterTaints(t *testing.T) {
	taints := []model.Taint{{Key: "gpu", Value: "true", Effect: model.NoSchedule}}
	rejected := &Rejection{Reason: "its taint gpu=true:NoSchedule is not tolerated"}
	for _, tt := range []struct {
		name       string
		toleration Toleration
		want       *Rejection
	}{
		{"key and value", Toleration{Key: "gpu", Value: "true"}, nil},
		{"any value", Toleration{Key: "gpu", AnyValue: true}, nil},
		{"any taint", Toleration{AnyValue: true}, nil},
		{"another key", Toleration{Key: "spot", AnyValue: true}, rejected},
		{"another value", Toleration{Key: "gpu", Value: "false"}, rejected},
		{"another effect", Toleration{AnyValue: true, Effect: model.NoExecute}, rejected},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if diff := gocmp.Diff(tt.want, FilterTaints(taints, []Toleration{tt.toleration})); diff != "" {
				t.Errorf("FilterTaints (-want +got):\n%s", diff)
			}
		})
	}
}

func BenchmarkRegionSearch(b *testing.B) {
	for _, search := range []struct {
		name    string
		regions int
		choose  func([]*region, Bounds, int) []*region
	}{{"listing/18", 18, chooseRegionsByListing}, {"fleetc/18", 18, chooseRegions}, {"fleetc/30", 30, chooseRegions}} {
		b.Run(search.name, func(b *testing.B) {
			all := randomRegions(rand.New(rand.NewPCG(5, 6)), search.regions)
			for b.Loop() {
				search.choose(all, Bounds{search.regions / 2, search.regions}, 2*search.regions)
			}
		})
	}
}

func BenchmarkApportionAMillion(b *testing.B) {
	for name, apportion := range map[string]func(int64, []Seat, bool){"one-by-one": apportionOneByOne, "fleetc": Apportion} {
		b.Run(name, func(b *testing.B) {
			var seats []Seat
			for i, c := range clusters(100) {
				seats = append(seats, Seat{Cluster: c, Weight: int64(1 + i)})
			}
			for b.Loop() {
				apportion(1_000_000, slices.Clone(seats), false)
			}
		})
	}
}
