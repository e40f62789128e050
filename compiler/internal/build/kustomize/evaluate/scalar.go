package evaluate

import (
	"strconv"
	"strings"

	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fleetc/fleetc/model"
)

// In the library a scalar is a text, a tag and a style. Each step sets some of the
// three, and the meaning is settled only when the object is printed. Here a scalar
// always holds that meaning, and its style tells enough of the rest to know what the
// next step makes of it, or to know that there is no telling.
//
// model.Irregular marks a scalar whose text in the library is not its Text.
const (
	untagged  = model.FirstPrivateStyle << iota // its type follows from its text, unless it is quoted
	mistagged                                   // a string that is tagged as something else
	unsure                                      // a string that may or may not be quoted
)

// Numbers with more digits than these change on their way through JSON.
const (
	spelledDigits = 6  // they get an exponent
	exactDigits   = 15 // they are rounded
)

// plainTag returns the type that the library's reader gives to a text without quotes.
func plainTag(text string) string {
	if text != "" && strings.IndexByte("0123456789+-.~<tTfFnN", text[0]) < 0 {
		return kyaml.NodeTagString
	}
	return (&kyaml.Node{Kind: kyaml.ScalarNode, Value: text}).ShortTag()
}

// isOldBoolean reports whether a word is a boolean in YAML 1.1 alone.
func isOldBoolean(word string) bool {
	switch word {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return true
	}
	return false
}

// needsQuotes reports whether some reader takes the bare text for other than a string.
func needsQuotes(text string) bool {
	if text != "" && text[0] >= 'A' && text[0] != '~' && len(text) > len("false") {
		return false
	}
	return isOldBoolean(text) || text == "<<" || plainTag(text) != kyaml.NodeTagString
}

// newString returns a string that a step of the build makes.
func newString(text string, at model.Pos) *model.Value {
	checkPrintable(text, at)
	return &model.Value{Type: model.String, Style: unsure, Text: text, Pos: at}
}

// newUntagged is newString for the steps that give their text no tag.
func newUntagged(text string, at model.Pos) *model.Value {
	v := newString(text, at)
	v.Style |= untagged
	return v
}

// checkNewKey declines a key that the library would add without the quotes it needs.
func checkNewKey(key string, at model.Pos) {
	checkKey(key, at)
	if needsQuotes(key) && !isOldBoolean(key) {
		decline(at, "a key is not a plain string")
	}
}

// checkKey declines a key that may be mistaken even in quotes.
func checkKey(key string, at model.Pos) {
	if key == "" || key == "<<" || strings.Contains(key, "\n") || hasOddCharacter(key) {
		decline(at, "a key is not a plain string")
	}
}

// parsePlain returns the whole number or boolean that a text spells in the usual way, or nil.
func parsePlain(text string, at model.Pos) *model.Value {
	if text == "true" || text == "false" {
		return &model.Value{Type: model.Bool, Text: text, Pos: at}
	}
	if n, err := strconv.Atoi(text); err == nil && strconv.Itoa(n) == text && len(text) <= exactDigits {
		return &model.Value{Type: model.Number, Text: text, Pos: at}
	}
	return nil
}

// written returns the text that the library has for a scalar of o.
func (o *object) written(v *model.Value) string {
	respelled := o.throughJSON && v.Type == model.Number && len(v.Text) > spelledDigits
	switch {
	case !isScalar(v):
		decline(v.Pos, "a map or list stands where a scalar is expected")
	case v.Style&model.Irregular != 0 || respelled:
		decline(v.Pos, "the result depends on how this value is spelled")
	case v.Type == model.Null && !o.isBlank(v):
		return "null"
	}
	return v.Text
}

// isBlank reports whether v is a null that the library has as no text at all.
func (o *object) isBlank(v *model.Value) bool { return v.Style&model.Blank != 0 && !o.throughJSON }

// quoting returns model.Quoted if the library has a scalar of o in quotes or as a
// block, 0 if it has it plain, and else unsure.
func (o *object) quoting(v *model.Value) model.Style {
	quoted := v.Style&model.Quoted != 0
	switch {
	case v.Type != model.String:
		return 0
	case v.Style&unsure != 0, v.Text == "<<": // the library prints that without quotes, even from JSON
		return unsure
	case quoted && (!o.throughJSON || needsQuotes(v.Text)):
		return model.Quoted
	case o.throughJSON || needsQuotes(v.Text): // some steps put quotes on it in passing
		return unsure
	}
	return 0
}

// overwrite returns the scalar v as it is once it has taken the place of old, which
// may be nil. It keeps old's quotes, so 81 in place of "80" gives "81".
func (o *object) overwrite(old, v *model.Value) *model.Value {
	quoting := model.Style(0)
	if old != nil {
		if !isScalar(old) {
			refuse(v.Pos)
		}
		quoting = o.quoting(old)
	}
	losesType := v.Style&untagged != 0 && quoting != model.Quoted && needsQuotes(v.Text)
	if losesType {
		decline(v.Pos, "a name could be read as a number or a boolean")
	}
	if old == nil {
		return v
	}
	next := *v
	switch {
	case v.Type == model.String:
		next.Style = quoting | old.Style&model.Folded | v.Style&(untagged|mistagged)
		checkFolding(&next)
	case quoting == model.Quoted && v.Style&model.Irregular == 0:
		next.Type = model.String
		next.Style = quoting | old.Style&model.Folded | mistagged
	case quoting != 0:
		decline(v.Pos, "the result depends on whether the value that this replaces has quotes")
	}
	o.noteOverwritten(old, &next)
	return &next
}

// setString is overwrite, but leaves a string alone that has the text and tag already.
func (o *object) setString(old, v *model.Value) *model.Value {
	const special = untagged | mistagged | model.Irregular
	if old.Is(model.String) && old.Text == v.Text && old.Style&special == v.Style&special {
		return old
	}
	return o.overwrite(old, v)
}

// asStrings returns labels or annotations as the library writes them back after it
// has read them: each value is the string that it was spelled as.
func (o *object) asStrings(m *model.Value) *model.Value {
	if !m.Is(model.Map) {
		refuse(m.Pos)
	}
	for _, f := range m.Fields {
		checkNewKey(f.Key, m.KeyPos(f.Key))
	}
	return mapChildren(m, func(v *model.Value) *model.Value {
		if v.Type == model.String && v.Style&(model.Irregular|untagged|mistagged) == 0 {
			return v
		}
		switch spelling, known := o.spellings[v]; {
		case known && !o.throughJSON:
			return newString(spelling, v.Pos)
		case known && v.Type == model.String:
			return newString(v.Text, v.Pos)
		}
		return newString(o.written(v), v.Pos)
	})
}
