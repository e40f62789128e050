package amend

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Setting is a key with its new value: a plain scalar, or a map of further settings.
// The keys of a map that it does not name stay as they are.
type Setting struct {
	Key, Value string
	Within     []Setting
}

func (s Setting) spell() string {
	if s.Within == nil {
		return s.Value
	}
	return "{" + strings.Join(members(s.Within), ", ") + "}"
}

func members(settings []Setting) (spelled []string) {
	for _, s := range settings {
		spelled = append(spelled, s.Key+": "+s.spell())
	}
	return spelled
}

// Inventory makes the settings, which are by cluster, in the Inventories of a file. It
// returns the clusters that it found there.
func Inventory(path string, settings map[string][]Setting) (found []string, err error) {
	err = editFile(path, func(text string) (edited string, err error) {
		edited, found, err = setClusters(text, settings)
		return edited, err
	})
	return found, err
}

// A change is an edit of the text at a node.
type change struct {
	at    *yaml.Node
	apply func()
}

func setClusters(text string, settings map[string][]Setting) (edited string, found []string, err error) {
	d, err := parse(text, "")
	if err != nil {
		return "", nil, err
	}
	roots, err := parseAll(text)
	if err != nil {
		return "", nil, err
	}
	var changes []change
	for _, entry := range clusterEntries(roots) {
		if name := valueOf(entry, "name").Value; settings[name] != nil {
			found = append(found, name)
			changes = append(changes, d.set(entry, settings[name])...)
		}
	}
	// Going backwards keeps the positions of the remaining nodes true.
	slices.SortStableFunc(changes, func(a, b change) int {
		return cmp.Or(cmp.Compare(b.at.Line, a.at.Line), cmp.Compare(b.at.Column, a.at.Column))
	})
	for _, c := range changes {
		c.apply()
	}
	edited = strings.Join(d.lines, "")
	if !onlySets(roots, edited, settings) {
		return "", nil, errLayout
	}
	return edited, found, nil
}

func parseAll(text string) (roots []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var file yaml.Node
		if err := decoder.Decode(&file); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, file.Content...)
	}
}

func clusterEntries(roots []*yaml.Node) (entries []*yaml.Node) {
	for _, root := range roots {
		if valueOf(root, "kind").Value == "Inventory" {
			entries = append(entries, valueOf(root, "clusters").Content...)
		}
	}
	return entries
}

// valueOf returns the zero node if the map itself lacks the key.
func valueOf(m *yaml.Node, key string) *yaml.Node {
	for i := 0; m.Kind == yaml.MappingNode && i < len(m.Content); i += 2 {
		if m.Content[i].Value == key {
			return m.Content[i+1]
		}
	}
	return &yaml.Node{}
}

// set returns the changes that give a map the settings.
func (d *document) set(m *yaml.Node, settings []Setting) (changes []change) {
	var added []Setting
	for _, s := range settings {
		switch old := valueOf(m, s.Key); {
		case old.IsZero():
			added = append(added, s)
		case old.Kind == yaml.MappingNode:
			changes = append(changes, d.set(old, s.Within)...)
		case old.Tag == "!!null":
			changes = append(changes, change{old, func() { d.splice(old, old.Value, " "+s.spell()) }})
		case old.Kind == yaml.AliasNode:
			changes = append(changes, change{old, func() { d.splice(old, "*"+old.Value, s.spell()) }})
		case old.Value != s.Value:
			changes = append(changes, change{old, func() { d.splice(old, old.Value, s.Value) }})
		}
	}
	if added == nil {
		return changes
	}
	// The parser tells only where nodes start, so new keys follow the last plain value.
	last := len(m.Content) - 1
	for last > 0 && !isWord(m.Content[last]) {
		last -= 2
	}
	switch {
	case last < 0:
		return append(changes, change{m, func() { d.prepend(m, "{", members(added)) }})
	case m.Style&yaml.FlowStyle != 0:
		// It goes first, while the old value is still there to be found.
		return slices.Insert(changes, 0, change{m.Content[last], func() { d.follow(m.Content[last], members(added)) }})
	default:
		key := m.Content[last-1]
		indent := strings.Repeat(" ", key.Column-1)
		return append(changes, change{key, func() { d.insertLines(key.Line, indent, members(added)) }})
	}
}

// isWord reports whether a node is a scalar that lies on one line.
func isWord(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value != "" && !strings.ContainsAny(n.Value, " \n")
}

// follow adds members to a flow map, behind one of its values.
func (d *document) follow(value *yaml.Node, members []string) {
	written := value.Value
	switch {
	case value.Style&yaml.DoubleQuotedStyle != 0:
		written += `"`
	case value.Style&yaml.SingleQuotedStyle != 0:
		written += "'"
	}
	d.splice(value, written, written+", "+strings.Join(members, ", "))
}

// onlySets reports whether the edited text says what the old one did, but for the
// settings. It does not where a value that changes has an alias elsewhere.
func onlySets(before []*yaml.Node, edited string, settings map[string][]Setting) bool {
	after, err := parseAll(edited)
	if err != nil {
		return false
	}
	return slices.EqualFunc(before, after, func(a, b *yaml.Node) bool {
		return reflect.DeepEqual(withSettings(a, settings), withSettings(b, nil))
	})
}

// withSettings returns a document's data, with the settings made if it is an Inventory.
func withSettings(root *yaml.Node, settings map[string][]Setting) any {
	data := texts(root)
	if inventory, ok := data.(map[string]any); ok && inventory["kind"] == "Inventory" {
		entries, _ := inventory["clusters"].([]any)
		for _, entry := range entries {
			if cluster, ok := entry.(map[string]any); ok {
				name, _ := cluster["name"].(string)
				assign(cluster, settings[name])
			}
		}
	}
	return data
}

func assign(m map[string]any, settings []Setting) {
	for _, s := range settings {
		if s.Within == nil {
			m[s.Key] = s.Value
			continue
		}
		inner := map[string]any{}
		if old, ok := m[s.Key].(map[string]any); ok {
			maps.Copy(inner, old)
		}
		assign(inner, s.Within)
		m[s.Key] = inner
	}
}

// texts returns a node's data with each scalar as its text. Each alias gets a copy.
func texts(n *yaml.Node) any {
	switch n.Kind {
	case yaml.AliasNode:
		return texts(n.Alias)
	case yaml.MappingNode:
		m := map[string]any{}
		for i := 0; i < len(n.Content); i += 2 {
			m[n.Content[i].Value] = texts(n.Content[i+1])
		}
		return m
	case yaml.SequenceNode:
		var list []any
		for _, item := range n.Content {
			list = append(list, texts(item))
		}
		return list
	default:
		return n.Value
	}
}
