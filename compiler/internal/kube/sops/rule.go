package sops

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// A rule is what a document's sops block says about which values are encrypted.
// A key that it matches decides for all that is below that key.
type rule struct {
	matches func(key string) bool
	// exempts is set if what it matches stays plain, and all else is encrypted.
	exempts bool
	// stated is false if the block has no rule, though SOPS always writes one.
	stated bool
}

func ruleOf(root *model.Value) rule {
	setting := func(name string) string { return root.Get("sops", name).AsString() }
	never := func(string) bool { return false }
	endsIn := func(suffix string) func(string) bool {
		return func(key string) bool { return strings.HasSuffix(key, suffix) }
	}
	matching := func(pattern string) func(string) bool {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return never // as in SOPS
		}
		return compiled.MatchString
	}
	switch {
	case setting("encrypted_regex") != "":
		return rule{matches: matching(setting("encrypted_regex")), stated: true}
	case setting("encrypted_suffix") != "":
		return rule{matches: endsIn(setting("encrypted_suffix")), stated: true}
	case setting("unencrypted_regex") != "":
		return rule{matches: matching(setting("unencrypted_regex")), exempts: true, stated: true}
	case setting("unencrypted_suffix") != "":
		return rule{matches: endsIn(setting("unencrypted_suffix")), exempts: true, stated: true}
	case setting("encrypted_comment_regex") != "" || setting("unencrypted_comment_regex") != "":
		return rule{matches: never, stated: true} // comments decide, so no key is sure to be encrypted
	default:
		return rule{matches: endsIn("_unencrypted"), exempts: true}
	}
}

func (r rule) encrypts(keys []string) bool { return slices.ContainsFunc(keys, r.matches) != r.exempts }

// missed returns the values in v that the rule encrypts, and that are in plain text.
// The keys lead from the document's root to v.
func (r rule) missed(keys []string, v *model.Value) (found []Leak) {
	for _, item := range v.AsList() {
		found = append(found, r.missed(keys, item)...)
	}
	for _, f := range v.AsMap() {
		found = append(found, r.missed(append(slices.Clip(keys), f.Key), f.Value)...)
	}
	if isPlain(v) && r.encrypts(keys) {
		found = append(found, Leak{Keys: keys, Value: v, Covered: true})
	}
	return found
}

// isPlain is false of null and the empty string, which SOPS leaves as they are.
func isPlain(v *model.Value) bool {
	return v != nil && v.Text != "" && !v.Implied && !secret.IsCiphertext(v.Text)
}
