package bounds

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// A setting is a value of a release, which may be absent, with the way to it.
type setting struct {
	field string
	value *model.Value
	// within is where the string is that the value was read from, if there is one.
	within model.Pos
}

func (s setting) text() string { return s.value.AsString() }

func (s setting) pos() model.Pos { return cmp.Or(s.within, s.value.Pos) }

func (s setting) at(keys ...string) setting {
	return setting{s.field + "." + strings.Join(keys, "."), s.value.Get(keys...), s.within}
}

func (s setting) items() (items []setting) {
	for i, item := range s.value.AsList() {
		items = append(items, setting{fmt.Sprintf("%s[%d]", s.field, i), item, s.within})
	}
	return items
}

// parsed reads a string as YAML. It is absent if that fails, as it does for a template.
func (s setting) parsed() setting {
	if s.text() == "" {
		return setting{field: s.field}
	}
	value, err := yaml.ParseValue([]byte(s.text()))
	if err != nil {
		return setting{field: s.field}
	}
	return setting{s.field, value, s.pos()}
}

// walk visits all that is below s.
func (s setting) walk(visit func(setting)) {
	below := s.items()
	for _, f := range s.value.AsMap() {
		below = append(below, s.at(f.Key))
	}
	for _, child := range below {
		visit(child)
		child.walk(visit)
	}
}
