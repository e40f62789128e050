package worker

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// Parse reads objects as kustomize does. That needs no worker.
func Parse(data []byte) (roots []*model.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s%v", crashed, cause)
		}
	}()
	resources, err := provider.NewDepProvider().GetResourceFactory().SliceFromBytes(data)
	if err != nil {
		return nil, err
	}
	for _, r := range resources {
		root, err := valueOf(r)
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
	return roots, nil
}

// valueOf returns what the text that `kustomize build` prints of r means.
func valueOf(r *resource.Resource) (*model.Value, error) {
	if root := fromNode(r.YNode()); root != nil {
		return root, nil
	}
	root, err := fromText(r)
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", r.GetKind(), r.GetName(), err)
	}
	return root, nil
}

// fromText goes kustomize's way: to YAML, to JSON and to YAML again.
func fromText(r *resource.Resource) (*model.Value, error) {
	data, err := r.AsYAML()
	if err != nil {
		return nil, err
	}
	return yaml.ParseValue(data)
}

// fromNode is a shortcut for fromText. It returns nil if n holds anything that
// the way through text might change, such as a date, a float or a tag.
func fromNode(n *kyaml.Node) *model.Value {
	switch {
	case n.Style&kyaml.TaggedStyle != 0:
		return nil
	case n.Kind == kyaml.ScalarNode:
		return fromScalar(n)
	case n.Kind == kyaml.SequenceNode && n.ShortTag() == kyaml.NodeTagSeq:
		return fromSequence(n)
	case n.Kind == kyaml.MappingNode && n.ShortTag() == kyaml.NodeTagMap:
		return fromMapping(n)
	default:
		return nil
	}
}

func fromSequence(n *kyaml.Node) *model.Value {
	items := make([]*model.Value, len(n.Content))
	for i, item := range n.Content {
		items[i] = fromNode(item)
		if items[i] == nil {
			return nil
		}
	}
	return model.NewList(items...)
}

func fromMapping(n *kyaml.Node) *model.Value {
	const longestSimpleKey = 128
	fields := make([]model.Field, 0, len(n.Content)/2)
	for pair := range slices.Chunk(n.Content, 2) {
		key := fromNode(pair[0])
		value := fromNode(pair[len(pair)-1])
		if value == nil || !key.Is(model.String) || len(key.Text) > longestSimpleKey || strings.Contains(key.Text, "\n") {
			return nil
		}
		fields = append(fields, model.Field{Key: key.Text, Value: value})
	}
	m := model.NewMap(fields...)
	for i := 1; i < len(m.Fields); i++ {
		if m.Fields[i-1].Key == m.Fields[i].Key {
			return nil
		}
	}
	return m
}

func fromScalar(n *kyaml.Node) *model.Value {
	text := n.Value
	tag := n.ShortTag()
	switch {
	case tag == kyaml.NodeTagString && survivesText(n):
		return model.NewString(text)
	case n.Style != 0:
		return nil
	case tag == kyaml.NodeTagBool && (text == "true" || text == "false"):
		return model.NewBool(text == "true")
	case tag == kyaml.NodeTagNull && (text == "null" || text == "~"):
		return &model.Value{Type: model.Null}
	case tag == kyaml.NodeTagInt:
		number, err := strconv.ParseInt(text, 10, 64)
		if err == nil && strconv.FormatInt(number, 10) == text {
			return model.NewInt(number)
		}
	}
	return nil
}

// survivesText reports whether a string is sure to be read back as it was written.
// YAML's writer has faults with odd characters, with folded text, and with white
// space at the edges of a block.
func survivesText(n *kyaml.Node) bool {
	text := n.Value
	odd := func(c rune) bool {
		return c != '\n' && c != '\t' && (!unicode.IsPrint(c) || c == unicode.ReplacementChar)
	}
	switch {
	case text == "<<" || strings.ContainsFunc(text, odd):
		return false
	case text == "":
		return n.Tag != ""
	case n.Style&kyaml.FoldedStyle != 0 && strings.Contains(text, "\n"):
		return false
	case n.Style&(kyaml.FoldedStyle|kyaml.LiteralStyle) != 0 || strings.Contains(text, "\n"):
		return !unicode.IsSpace(rune(text[0])) && !strings.HasSuffix(text, "\n\n")
	default:
		return true
	}
}
