package evaluate

import (
	"strings"
	"unicode/utf8"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// The library prints an object as YAML, reads that, and goes through JSON to YAML
// again. A few scalars change on the way. For those, the library is asked.

// printed returns what a scalar means once it is printed, or nil if that fails or
// depends on where the scalar stands.
func printed(scalar *kyaml.Node) *model.Value {
	key := func(name string) *kyaml.Node { return &kyaml.Node{Kind: kyaml.ScalarNode, Value: name} }
	inner := &kyaml.Node{Kind: kyaml.MappingNode, Content: []*kyaml.Node{key("a"), scalar}}
	list := &kyaml.Node{Kind: kyaml.SequenceNode, Content: []*kyaml.Node{scalar, inner}}
	root := &kyaml.Node{Kind: kyaml.MappingNode, Content: []*kyaml.Node{key("a"), list, key("b"), scalar}}
	data, err := kyaml.NewRNode(root).MarshalJSON()
	if err == nil {
		data, err = sigsyaml.JSONToYAML(data)
	}
	if err != nil {
		return nil
	}
	read, err := yaml.ParseValue(data)
	v := read.Get("b")
	if err != nil || !read.Get("a").Equal(model.NewList(v, model.NewMap(model.Field{Key: "a", Value: v}))) {
		return nil
	}
	return v
}

var plainMeanings parallel.Memo[string, *model.Value]

// printedPlain returns what a word without quotes means once it is printed, or nil.
func printedPlain(word string) *model.Value {
	return plainMeanings.Get(word, func() *model.Value { return printed(&kyaml.Node{Kind: kyaml.ScalarNode, Value: word}) })
}

func printedString(text string, style kyaml.Style) *model.Value {
	return printed(&kyaml.Node{Kind: kyaml.ScalarNode, Tag: kyaml.NodeTagString, Style: style, Value: text})
}

// hasOddCharacter reports whether a text has what YAML escapes, or takes for a line break.
func hasOddCharacter(text string) bool {
	for i := range len(text) {
		if c := text[i]; c-' ' > '~'-' ' && c != '\n' && c != '\t' {
			return strings.ContainsFunc(text[i:], isOdd)
		}
	}
	return false
}

func isOdd(c rune) bool {
	isControl := (c < ' ' && c != '\n' && c != '\t') || (0x7f <= c && c < 0xa0)
	return isControl || c == '\u2028' || c == '\u2029' || c == '\ufeff' || (utf8.RuneError <= c && c <= 0xffff)
}

// checkPrintable declines a string that printing would change, other than by folding.
func checkPrintable(text string, at model.Pos) {
	if !hasOddCharacter(text) {
		content := strings.TrimLeft(text, " \t\n")
		if content == text && text != "<<" {
			return
		}
		// What goes wrong depends on the white space at the start, and on there being more lines.
		if first, _, isBlock := strings.Cut(content, "\n"); isBlock && first != "" {
			text = text[:len(text)-len(content)] + "a\nb\n"
		}
	}
	if !printable.Get(text, func() bool { return survivesPrinting(text) }) {
		decline(at, "kustomize may change this text as it prints it")
	}
}

var printable parallel.Memo[string, bool]

func survivesPrinting(text string) bool {
	for _, style := range []kyaml.Style{0, kyaml.LiteralStyle, kyaml.SingleQuotedStyle} {
		if v := printedString(text, style); !v.Is(model.String) || v.Text != text {
			return false
		}
	}
	return true
}

// folded returns the text of a string once it is printed. The library's writer adds
// line feeds to some of those that start with ">".
func folded(v *model.Value) string {
	firstBreak := strings.IndexByte(v.Text, '\n')
	isOneLine := firstBreak < 0 || firstBreak == len(v.Text)-1
	if v.Style&model.Folded == 0 || (isOneLine && (v.Text == "" || v.Text[0] > ' ')) {
		return v.Text
	}
	after := printedString(v.Text, kyaml.FoldedStyle)
	if !after.Is(model.String) {
		decline(v.Pos, "kustomize may change this text as it prints it")
	}
	return after.Text
}

func checkFolding(v *model.Value) {
	if folded(v) != v.Text {
		decline(v.Pos, "kustomize may change this text as it prints it")
	}
}
