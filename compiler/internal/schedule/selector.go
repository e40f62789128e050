package schedule

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/words"
)

// LabelSelector is Kubernetes' label selector, as it is written.
type LabelSelector struct {
	decode.Node
	MatchLabels      map[string]string `field:"matchLabels"`
	MatchExpressions []Requirement     `field:"matchExpressions"`
}

// Requirement is one of a selector's matchExpressions.
type Requirement struct {
	decode.Node
	Key      string   `field:"key,required"`
	Operator string   `field:"operator,required"`
	Values   []string `field:"values"`
}

// A Selector is a parsed LabelSelector. A nil one matches everything, and a
// malformed one nothing.
type Selector struct {
	// Malformed says what is wrong with it, and Hint how to mend it.
	Malformed, Hint string

	text     string
	selector labels.Selector
}

var operators = []string{"In", "NotIn", "Exists", "DoesNotExist"}

// Parse returns the selector for s, or nil for nil. Equal texts are parsed once.
func (f *Fleet) Parse(s *LabelSelector) *Selector {
	if s == nil {
		return nil
	}
	return f.parsed.Get(s.Value.String(), s.Parse)
}

// ParseValue is Parse for a selector that has been checked before, and was kept as a value.
func (f *Fleet) ParseValue(written *model.Value) *Selector {
	var s *LabelSelector
	decode.Into(decode.New(written, model.ID{}, new(model.Diagnostics)), written, &s)
	return f.Parse(s)
}

// Parse returns the selector that s describes.
func (s *LabelSelector) Parse() *Selector {
	parsed := &Selector{text: s.Value.String(), selector: labels.Nothing()}
	typed := metav1.LabelSelector{MatchLabels: s.MatchLabels}
	for _, r := range s.MatchExpressions {
		if !slices.Contains(operators, r.Operator) {
			parsed.Malformed = fmt.Sprintf("unknown operator %q", r.Operator)
			parsed.Hint = words.Choices(r.Operator, operators)
			return parsed
		}
		typed.MatchExpressions = append(typed.MatchExpressions, metav1.LabelSelectorRequirement{
			Key: r.Key, Operator: metav1.LabelSelectorOperator(r.Operator), Values: r.Values,
		})
	}
	// The library would report a bad label in map order.
	for _, key := range slices.Sorted(maps.Keys(s.MatchLabels)) {
		if _, err := labels.NewRequirement(key, selection.Equals, []string{s.MatchLabels[key]}); err != nil {
			parsed.Malformed = err.Error()
			return parsed
		}
	}
	selector, err := metav1.LabelSelectorAsSelector(&typed)
	if err != nil {
		parsed.Malformed = err.Error()
		return parsed
	}
	parsed.selector = selector
	return parsed
}

// Matches reports whether the labels satisfy s.
func (s *Selector) Matches(set map[string]string) bool {
	return s == nil || s.selector.Matches(labels.Set(set))
}

// String returns the selector as kubectl spells it.
func (s *Selector) String() string {
	if s == nil {
		return "{}"
	}
	return cmp.Or(s.selector.String(), "{}")
}

// Mismatch says why the labels do not satisfy s, or returns "" if they do.
func (s *Selector) Mismatch(set map[string]string) string {
	if s.Matches(set) {
		return ""
	}
	requirements, _ := s.selector.Requirements()
	for _, r := range requirements {
		if r.Matches(labels.Set(set)) {
			continue
		}
		if value, has := set[r.Key()]; has {
			return fmt.Sprintf("its label %s=%s does not match %s", r.Key(), value, &r)
		}
		return fmt.Sprintf("it has no label %s, which %s needs", r.Key(), &r)
	}
	return "the label selector is malformed"
}
