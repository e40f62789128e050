package override

import (
	"errors"
	"fmt"
	"strings"

	"github.com/fleetc/fleetc/model"
)

const (
	nameVariable = "${MEMBER-CLUSTER-NAME}"
	labelPrefix  = "${MEMBER-CLUSTER-LABEL-KEY-"
	anyVariable  = "${MEMBER-CLUSTER-"
)

// variables says what a step reads of a cluster.
type variables struct {
	name   bool
	labels []string
}

func (v variables) any() bool { return v.name || len(v.labels) > 0 }

func variablesIn(value *model.Value) (reads variables) {
	text := value.String()
	reads.name = strings.Contains(text, nameVariable)
	for _, after := range strings.Split(text, labelPrefix)[1:] {
		key, _, _ := strings.Cut(after, "}")
		reads.labels = append(reads.labels, key)
	}
	return reads
}

// appendKey appends a text that is equal for two clusters if they give the
// variables the same values.
func (v variables) appendKey(key []byte, c *model.Cluster) []byte {
	if v.name {
		key = append(key, c.Name...)
	}
	for _, label := range v.labels {
		if value, has := c.Labels[label]; has {
			key = append(append(key, '='), value...)
		}
		key = append(key, 0)
	}
	return key
}

// substitute replaces the variables in all strings and keys of v.
func substitute(v *model.Value, c *model.Cluster) (*model.Value, error) {
	text, err := substituteText(v.Text, c)
	if err != nil {
		return nil, err
	}
	replaced := &model.Value{Type: v.Type, Pos: v.Pos, Text: text}
	for _, written := range v.Items {
		item, err := substitute(written, c)
		if err != nil {
			return nil, err
		}
		replaced.Items = append(replaced.Items, item)
	}
	for _, f := range v.Fields {
		key, err := substituteText(f.Key, c)
		if err != nil {
			return nil, err
		}
		value, err := substitute(f.Value, c)
		if err != nil {
			return nil, err
		}
		replaced = replaced.With(value, key)
	}
	return replaced, nil
}

func substituteText(text string, c *model.Cluster) (string, error) {
	if !strings.Contains(text, anyVariable) {
		return text, nil
	}
	done := ""
	rest := strings.ReplaceAll(text, nameVariable, c.Name)
	for {
		before, after, found := strings.Cut(rest, labelPrefix)
		if !found {
			return done + rest, nil
		}
		key, after, closed := strings.Cut(after, "}")
		if !closed {
			return "", errors.New("the variable " + labelPrefix + "… has no closing brace")
		}
		value, has := c.Labels[key]
		if !has {
			return "", &failure{
				message: fmt.Sprintf("the patch reads the cluster label %q, which is not set", key),
				hint:    "set the label, or narrow the rule's clusterSelector to clusters that have it",
			}
		}
		done += before + value
		rest = after
	}
}
