package amend

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fleetc/fleetc/model"
)

const stagesKey = "approvedStages"

// Stage writes the approval into approvedStages in the configuration at path, and returns it as
// YAML. It takes the place of an earlier one for the same gate, so the list does not grow.
func Stage(path string, gate model.StageApproval) (entry string, err error) {
	entry = fmt.Sprintf("{run: %s, after: %s, content: %s}", scalar(gate.Run), scalar(gate.After), gate.Content)
	if gate.Before != "" {
		entry = fmt.Sprintf("{run: %s, before: %s, content: %s}", scalar(gate.Run), scalar(gate.Before), gate.Content)
	}
	return entry, editFile(path, func(text string) (string, error) {
		d, err := parse(text, stagesKey)
		if err != nil {
			return "", err
		}
		if earlier := d.contentOf(gate); earlier != nil {
			d.splice(earlier, earlier.Value, gate.Content)
			return strings.Join(d.lines, ""), nil
		}
		return add(text, stagesKey, []string{entry})
	})
}

// scalar quotes a name that YAML would take for something else, such as 1 or no.
func scalar(name string) string {
	text, _ := yaml.Marshal(name) // a string always can be
	return strings.TrimSpace(string(text))
}

// contentOf returns the content of the entry for the same gate, or nil. An anchor on it
// would carry the approval to other entries.
func (d *document) contentOf(gate model.StageApproval) *yaml.Node {
	if d.root == nil {
		return nil
	}
	_, list, _ := d.field()
	if list == nil {
		return nil
	}
	for _, item := range list.Content {
		var entry struct {
			Run, Before, After string
			Content            yaml.Node
		}
		sameGate := item.Decode(&entry) == nil && entry.Run == gate.Run && entry.Before == gate.Before && entry.After == gate.After
		content := &entry.Content
		isPlain := content.Kind == yaml.ScalarNode && content.Anchor == "" && content.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0
		if sameGate && isPlain && content.Line >= item.Line {
			return content
		}
	}
	return nil
}
