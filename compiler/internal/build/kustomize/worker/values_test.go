package worker

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
)

var pieces = []string{
	"a", "yes", "no", "on", "~", "null", "true", "True", "0", "1", "-1", "007", "0x1f", "1_0", "1e3", ".5", ".inf", "1:20",
	"2024-01-02", "9223372036854775808", "=", "<<", " ", "\n", "\t", "\r", ":", "#", "- ", "---", "'", `"`, `\`, "{", ",",
	"!", "&", "*", "|", ">", "%", "é", "\u0085", "\u00a0", "\u2028", "\ufeff", "\x7f", "🙂", strings.Repeat("word ", 30),
}

func scalarNode(t *rapid.T) *kyaml.Node {
	text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4).Draw(t, "text"), "")
	n := &kyaml.Node{Kind: kyaml.ScalarNode, Value: text}
	n.Style = rapid.SampledFrom([]kyaml.Style{
		0, 0, kyaml.SingleQuotedStyle, kyaml.DoubleQuotedStyle, kyaml.LiteralStyle, kyaml.FoldedStyle,
	}).Draw(t, "style")
	n.Tag = rapid.SampledFrom([]string{"", kyaml.NodeTagString, n.ShortTag()}).Draw(t, "tag")
	return n
}

func TestShortcutEqualsTheWayThroughText(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	taken := 0
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			style := rapid.SampledFrom([]kyaml.Style{0, kyaml.FlowStyle}).Draw(t, "style")
			name := kyaml.NewStringRNode("name").YNode()
			content := []*kyaml.Node{name, scalarNode(t)}
			switch rapid.IntRange(0, 2).Draw(t, "place") {
			case 1:
				content = []*kyaml.Node{content[1], name}
			case 2:
				content[1] = &kyaml.Node{Kind: kyaml.SequenceNode, Content: []*kyaml.Node{content[1], name}}
			}
			root := &kyaml.Node{Kind: kyaml.MappingNode, Style: style, Content: content}
			got := fromNode(root)
			if got == nil {
				continue
			}
			taken++
			want, err := fromText(&resource.Resource{RNode: *kyaml.NewRNode(root)})
			if err != nil || !got.Equal(want) {
				t.Fatalf("the shortcut gives %s, and kustomize %s (%v)", got, want, err)
			}
		}
	})
	if taken < 100 {
		t.Errorf("the shortcut was taken only %d times", taken)
	}
}
