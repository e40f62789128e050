// Package sops says which changes to a SOPS-encrypted object leave it readable.
//
// Any change breaks the document's MAC, but Flux decrypts without checking that.
// What no one can decrypt is a changed ciphertext or key, or plain text in a
// place that the document's own rule says is encrypted.
package sops

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// CheckEdit reports whether after, less what is implied, differs from before. If
// it could not be decrypted, the error says why and at is the value to blame.
func CheckEdit(before, after *model.Value) (changed bool, at *model.Value, err error) {
	rule := before.Get("sops")
	pointer.Diff(before, after, func(segments []string, old, now *model.Value) {
		if now != nil && now.Implied || err != nil {
			return
		}
		changed = true
		switch path := pointer.Join(segments...); {
		case len(segments) == 0 || segments[0] == "sops":
			err = fmt.Errorf("%s belongs to SOPS, and cannot be changed", path)
		case secret.HoldsCiphertext(old):
			err = fmt.Errorf("%s is encrypted, and cannot be changed", path)
		case now != nil && encryptsAny(rule, segments, now):
			err = fmt.Errorf("the document's SOPS rule encrypts %s, so plain text there could not be decrypted", path)
		}
		if err != nil {
			at = now
		}
	})
	return changed, at, err
}

func encryptsAny(rule *model.Value, segments []string, v *model.Value) bool {
	if v.Is(model.Map) || v.Is(model.List) {
		inItem := func(item *model.Value) bool { return encryptsAny(rule, segments, item) }
		inField := func(f model.Field) bool { return encryptsAny(rule, append(segments, f.Key), f.Value) }
		return slices.ContainsFunc(v.Items, inItem) || slices.ContainsFunc(v.Fields, inField)
	}
	return !v.Implied && encrypts(rule, segments)
}

// encrypts follows SOPS: a rule that matches any key on the way decides for all below it.
func encrypts(rule *model.Value, segments []string) bool {
	keys := slices.DeleteFunc(slices.Clone(segments), func(s string) bool {
		_, err := strconv.Atoi(s)
		return err == nil
	})
	endsIn := func(suffix string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return strings.HasSuffix(key, suffix) })
	}
	matches := func(pattern string) bool {
		compiled, err := regexp.Compile(pattern)
		return err == nil && slices.ContainsFunc(keys, compiled.MatchString)
	}
	setting := func(name string) string { return rule.Get(name).AsString() }
	switch {
	case setting("encrypted_regex") != "":
		return matches(setting("encrypted_regex"))
	case setting("encrypted_suffix") != "":
		return endsIn(setting("encrypted_suffix"))
	case setting("unencrypted_regex") != "":
		return !matches(setting("unencrypted_regex"))
	case setting("unencrypted_suffix") != "":
		return !endsIn(setting("unencrypted_suffix"))
	default:
		return true
	}
}
