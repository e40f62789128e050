package config

import (
	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

type writtenRule struct {
	decode.Node
	Name     string         `field:"name,required"`
	Objects  writtenObjects `field:"objects"`
	Clusters *model.Value   `field:"clusters"`
	OnlyOn   *model.Value   `field:"onlyOn"`
	Spread   *writtenSpread `field:"spread"`
	Require  *string        `field:"require"`
}

type writtenObjects struct {
	decode.Node
	Kind      string `field:"kind"`
	Namespace string `field:"namespace"`
	Name      string `field:"name"`
	Placement string `field:"placement"`
}

type writtenSpread struct {
	Label   string `field:"label,required"`
	AtLeast int    `field:"atLeast,required" min:"1"`
}

// rules returns those that have no fault.
func (r reader) rules(written []writtenRule) (rules []model.Rule) {
	first := map[string]model.Pos{}
	for i, w := range written {
		var rule model.Rule
		if r.isFaulty("rules", i) || !r.passes(func() { rule = r.rule(w) }) {
			continue
		}
		if pos, taken := first[rule.Name]; taken {
			r.d.Errorf(w.At("name"), "invalid-value", "two rules are named %s", rule.Name).See(pos, "the first is here")
			continue
		}
		first[rule.Name] = rule.Pos
		rules = append(rules, rule)
	}
	return rules
}

func (r reader) rule(w writtenRule) model.Rule {
	r.refuseBlank(w.Value, "spread", "require")
	if w.OnlyOn == nil && w.Spread == nil && w.Require == nil {
		r.d.Errorf(w.Value, "missing-field", "the rule %s asks for nothing", w.Name).Hintf("add onlyOn, spread or require")
	}
	glob := func(key string) *model.Value {
		if v := w.Objects.Value.Get(key); v.AsString() != "" && r.glob(v) != "" {
			return v
		}
		return nil
	}
	rule := model.Rule{
		Pos:      w.Value.Pos,
		Name:     w.Name,
		Objects:  model.ObjectGlobs{Kind: glob("kind"), Namespace: glob("namespace"), Name: glob("name"), Placement: glob("placement")},
		Clusters: r.d.Selector(w.Clusters),
		OnlyOn:   r.d.Selector(w.OnlyOn),
		Spread:   (*model.Spread)(w.Spread),
	}
	if w.Require != nil {
		rule.Require = w.At("require")
	}
	return rule
}
