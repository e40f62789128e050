package evaluate

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/kustomize/kyaml/resid"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// A selector is the target of a patch or of a replacement.
type selector struct {
	group, version, kind, namespace, name pattern
	labels, annotations                   labels.Selector // nil for none
}

func readSelector(v *model.Value) *selector {
	read := func(key string) pattern { return newPattern(text(v, key), v.Pos) }
	return &selector{
		group: read("group"), version: read("version"), kind: read("kind"), namespace: read("namespace"), name: read("name"),
		labels: readLabelSelector(v.Get("labelSelector")), annotations: readLabelSelector(v.Get("annotationSelector")),
	}
}

func readLabelSelector(v *model.Value) labels.Selector {
	if v.AsString() == "" {
		return nil
	}
	if strings.Contains(v.Text, "internal.config.") {
		decline(v.Pos, "a selector names kustomize's own annotations")
	}
	parsed, err := labels.Parse(v.Text)
	// The library has an older copy of the parser, which must agree.
	if _, older := kyaml.NewMapRNode(nil).MatchesLabelSelector(v.Text); err != nil || older != nil {
		refuse(v.Pos)
	}
	return parsed
}

func (s *selector) matchesType(gvk resid.Gvk) bool {
	return s.kind.matches(gvk.Kind) && s.group.matches(gvk.Group) && s.version.matches(gvk.Version)
}

func (s *selector) matchesMetadata(o *object) bool {
	return o.hasPairs("labels", s.labels) && o.hasPairs("annotations", s.annotations)
}

func (o *object) hasPairs(key string, wanted labels.Selector) bool {
	if wanted == nil {
		return true
	}
	pairs := labels.Set{}
	requirements, _ := wanted.Requirements()
	for _, r := range requirements {
		if v := o.root.Get("metadata", key, r.Key()); v != nil {
			pairs[r.Key()] = o.written(v)
		}
	}
	return wanted.Matches(pairs)
}

// selectsForPatch goes by an object's first and latest names, and none in between.
func (s *selector) selectsForPatch(o *object) bool {
	if !s.matchesType(o.id.Gvk) {
		return false
	}
	first := o.firstID()
	hasName := s.name.matches(o.id.Name) || s.name.matches(first.Name)
	hasNamespace := s.namespace.matches(o.id.EffectiveNamespace()) || s.namespace.matches(first.EffectiveNamespace())
	return hasName && hasNamespace && s.matchesMetadata(o)
}

// matchesAnyID goes by all the identities that an object has had.
func (s *selector) matchesAnyID(o *object) bool {
	matches := func(id resid.ResId) bool {
		return s.matchesType(id.Gvk) && s.name.matches(id.Name) && s.namespace.matches(id.Namespace)
	}
	return matches(o.id) || o.hadID(matches)
}

// A pattern is a regular expression for a whole text. An empty one matches all.
type pattern struct {
	text     string
	compiled *regexp.Regexp // nil if the text is special only in its dots, as most are
}

func newPattern(text string, at model.Pos) pattern {
	if hasOnlyDots(text) {
		return pattern{text: text}
	}
	return pattern{text, compile("^(?:"+text+")$", at)}
}

func (p pattern) matches(text string) bool {
	if p.compiled != nil {
		return p.compiled.MatchString(text)
	}
	rest, ok := cutDotted(text, p.text)
	return p.text == "" || (ok && rest == "")
}

func hasOnlyDots(expr string) bool { return !strings.ContainsAny(expr, `\+*?()|[]{}^$`) }

// cutDotted is strings.CutPrefix for a prefix in which a dot stands for any character.
func cutDotted(text, prefix string) (rest string, ok bool) {
	for i := range len(prefix) {
		switch {
		case text == "":
			return "", false
		case prefix[i] == '.' && text[0] != '\n':
			_, size := utf8.DecodeRuneInString(text)
			text = text[size:]
		case prefix[i] == text[0]:
			text = text[1:]
		default:
			return "", false
		}
	}
	return text, true
}

var expressions parallel.Memo[string, *regexp.Regexp]

func compile(expr string, at model.Pos) *regexp.Regexp {
	compiled := expressions.Get(expr, func() *regexp.Regexp {
		compiled, _ := regexp.Compile(expr)
		return compiled
	})
	if compiled == nil {
		decline(at, "a name is not a regular expression")
	}
	return compiled
}
