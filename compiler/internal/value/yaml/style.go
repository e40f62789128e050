package yaml

import (
	goyaml "go.yaml.in/yaml/v3"

	"github.com/fleetc/fleetc/model"
)

// plainStyle returns the style of the scalar v, which is written as plain.
func plainStyle(v *model.Value, plain string) model.Style {
	switch {
	case plain == "" && v.Type == model.Null:
		return model.Blank
	case plain == v.Text, plain == "null":
		return 0
	}
	return model.Irregular
}

// styleOf returns the style of v, which was made of n. That is no alias.
func (c *converter) styleOf(v *model.Value, n *goyaml.Node) model.Style {
	switch {
	case n.Style&goyaml.TaggedStyle != 0:
		return model.Irregular
	case n.Kind != goyaml.ScalarNode:
		if hasIrregularEntry(n) {
			return model.Irregular
		}
		return 0
	case n.Style&goyaml.FoldedStyle != 0:
		return model.Quoted | model.Folded
	case n.Style != 0:
		return model.Quoted
	case c.hasBareTag(n):
		return model.Irregular
	}
	return plainStyle(v, n.Value)
}

// hasIrregularEntry reports whether a collection has a key that is more than a word, a
// value left out between brackets, or a merge other than one of a plain map at its start.
func hasIrregularEntry(n *goyaml.Node) bool {
	for i, child := range n.Content {
		isKey := n.Kind == goyaml.MappingNode && i%2 == 0
		leftOut := child.Tag == "!!null" && child.Value == ""
		switch {
		case leftOut && n.Style&goyaml.FlowStyle != 0:
			return true
		case !isKey:
		case child.Alias != nil || child.Style&goyaml.TaggedStyle != 0:
			return true
		case child.Tag == "!!merge":
			source := n.Content[i+1].Alias
			if i > 0 || source == nil || hasMerge(source) {
				return true
			}
		}
	}
	return false
}

func hasMerge(n *goyaml.Node) bool {
	for _, child := range n.Content {
		if child.Tag == "!!merge" {
			return true
		}
	}
	return false
}
