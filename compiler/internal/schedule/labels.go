package schedule

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/selection"

	"github.com/fleetc/fleetc/model/words"
)

// A LabelIndex holds the labels of many clusters or objects. It finds those that a
// selector matches without trying all, and explains one that matches nothing. It is
// safe for concurrent use.
type LabelIndex struct {
	sets  []map[string]string
	byKey map[string]*labelUse
	keys  func() *words.Speller
}

// labelUse has the places, in order, of the sets that have one key.
type labelUse struct {
	all     []int
	byValue map[string][]int
	values  func() ([]string, *words.Speller) // sorted
}

// NewLabelIndex indexes sets of labels.
func NewLabelIndex(sets []map[string]string) *LabelIndex {
	x := &LabelIndex{sets: sets, byKey: map[string]*labelUse{}}
	for i, set := range sets {
		for key, value := range set {
			use := x.byKey[key]
			if use == nil {
				use = newLabelUse()
				x.byKey[key] = use
			}
			use.all = append(use.all, i)
			use.byValue[value] = append(use.byValue[value], i)
		}
	}
	x.keys = sync.OnceValue(func() *words.Speller { return words.NewSpeller(slices.Collect(maps.Keys(x.byKey))) })
	return x
}

func newLabelUse() *labelUse {
	use := &labelUse{byValue: map[string][]int{}}
	use.values = sync.OnceValues(func() ([]string, *words.Speller) {
		sorted := slices.Sorted(maps.Keys(use.byValue))
		return sorted, words.NewSpeller(sorted)
	})
	return use
}

// An Anchor is a label that all of a selector's matches have: the key with one of
// the values, or with any if there are none. The zero Anchor says nothing.
type Anchor struct {
	Key    string
	Values []string
}

// anchors returns those of s, in the order of their keys.
func (s *Selector) anchors() (anchors []Anchor) {
	if s == nil {
		return nil
	}
	requirements, _ := s.selector.Requirements()
	for _, r := range requirements {
		if op := r.Operator(); op != selection.NotIn && op != selection.DoesNotExist {
			anchors = append(anchors, Anchor{r.Key(), r.ValuesUnsorted()})
		}
	}
	return anchors
}

// places returns lists that together hold the sets with the anchor.
func (x *LabelIndex) places(a Anchor) (lists [][]int, count int) {
	use := x.byKey[a.Key]
	if use == nil {
		return nil, 0
	}
	if len(a.Values) == 0 {
		return [][]int{use.all}, len(use.all)
	}
	for _, value := range a.Values {
		lists = append(lists, use.byValue[value])
		count += len(use.byValue[value])
	}
	return lists, count
}

// Rarest returns the anchor of s that the fewest sets have.
func (x *LabelIndex) Rarest(s *Selector) (rarest Anchor) {
	least := -1
	for _, a := range s.anchors() {
		if _, count := x.places(a); least < 0 || count < least {
			rarest = a
			least = count
		}
	}
	return rarest
}

// Matching yields the places of the sets that satisfy s, in order.
func (x *LabelIndex) Matching(s *Selector) iter.Seq[int] {
	return func(yield func(int) bool) {
		offer := func(i int) (more bool) { return !s.Matches(x.sets[i]) || yield(i) }
		anchor := x.Rarest(s)
		if anchor.Key == "" {
			for i := range x.sets {
				if !offer(i) {
					return
				}
			}
			return
		}
		lists, _ := x.places(anchor)
		if len(lists) != 1 {
			merged := slices.Concat(lists...)
			slices.Sort(merged)
			lists = [][]int{slices.Compact(merged)}
		}
		for _, i := range lists[0] {
			if !offer(i) {
				return
			}
		}
	}
}

// NearMiss returns a hint about the first key or value of s that is not in use.
func (x *LabelIndex) NearMiss(s *Selector) string {
	for _, a := range s.anchors() {
		use := x.byKey[a.Key]
		if use == nil {
			if guess := x.keys().Nearest(a.Key); guess != "" {
				return fmt.Sprintf("none has the label %s; did you mean %q?", a.Key, guess)
			}
			return "none has the label " + a.Key
		}
		if _, count := x.places(a); count > 0 {
			continue
		}
		choices, speller := use.values()
		if guess := speller.Nearest(a.Values[0]); guess != "" {
			return fmt.Sprintf("did you mean %s=%s?", a.Key, guess)
		}
		return fmt.Sprintf("the values of %s are %s", a.Key, words.Some(choices))
	}
	return ""
}
