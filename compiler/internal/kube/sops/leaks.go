package sops

import (
	"slices"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// A Leak is a value in plain text that was meant to be encrypted.
type Leak struct {
	Keys  []string // from the object's root
	Value *model.Value
	// Covered is set if the document's rule encrypts that place, so that the value was
	// put there afterwards. Otherwise the rule has missed it.
	Covered bool
}

// valueFields are the fields in which a Secret has its values.
var valueFields = []string{"data", "stringData"}

// Leaks returns what is in plain text in a SOPS document, and should not be. It
// returns nothing for any other object.
func Leaks(o *model.Object) (leaks []Leak) {
	if !secret.Encrypted(o.Root) {
		return nil
	}
	r := ruleOf(o.Root)
	for _, f := range o.Root.Fields {
		if f.Key != "sops" && (r.stated || slices.Contains(valueFields, f.Key)) {
			leaks = append(leaks, r.missed([]string{f.Key}, f.Value)...)
		}
	}
	if !o.Is("", "Secret") || r.exempts {
		return leaks // what such a rule leaves plain, it names
	}
	for _, plain := range PlainValues(o.Root) {
		// A rule may pick the password and leave the user's name.
		field := o.Root.Get(plain.Keys[0])
		deliberate := secret.HoldsCiphertext(field) && !isCredential(plain)
		if !r.encrypts(plain.Keys) && !deliberate {
			leaks = append(leaks, plain)
		}
	}
	return leaks
}

// isCredential judges a Secret's value by its name and shape alone.
func isCredential(plain Leak) bool {
	return len(secret.In(model.NewMap(model.Field{Key: plain.Keys[1], Value: plain.Value}))) > 0
}

// PlainValues returns the values of a Secret that are not encrypted.
func PlainValues(root *model.Value) (plain []Leak) {
	for _, field := range valueFields {
		for _, f := range root.Get(field).AsMap() {
			if isPlain(f.Value) {
				plain = append(plain, Leak{Keys: []string{field, f.Key}, Value: f.Value})
			}
		}
	}
	return plain
}

// HasEncrypted reports whether a Secret has the value of this key encrypted.
func HasEncrypted(root *model.Value, key string) bool {
	return slices.ContainsFunc(valueFields, func(field string) bool { return secret.HoldsCiphertext(root.Get(field, key)) })
}
