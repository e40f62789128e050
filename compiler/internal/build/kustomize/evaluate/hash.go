package evaluate

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
)

// addHashes ends the names of generated objects with a hash of their content.
func (e *Evaluator) addHashes(s *set) {
	for i, o := range s.objects {
		if !o.needsHash {
			continue
		}
		s.renamed = true
		s.objects[i] = once(&e.hashed, o, func() *object {
			s.edit(i, cause{"the generator's hash", o.hashedBy}, func(o *object) {
				o.remember()
				name := o.root.Get("metadata", "name")
				o.root = o.root.With(newUntagged(name.Text+"-"+o.hash(), name.Pos), "metadata", "name")
			})
			return s.objects[i]
		})
	}
}

// hashLetters keeps a hash from spelling a word.
var hashLetters = strings.NewReplacer("0", "g", "1", "h", "3", "k", "a", "m", "e", "t")

func (o *object) hash() string {
	// The library means to include the name, and always finds it empty.
	content := map[string]any{"kind": o.id.Kind, "name": "", "data": ""}
	other := "binaryData"
	switch o.id.Kind {
	case "ConfigMap":
	case "Secret":
		other = "stringData"
		content["type"] = ""
		if secretType := o.root.Get("type"); secretType != nil {
			content["type"] = o.written(secretType)
		}
	default:
		decline(o.root.Pos, "a generated object has changed its kind")
	}
	for _, key := range []string{"data", other} {
		m := o.root.Get(key)
		if m == nil {
			continue
		}
		texts := make(map[string]string, len(m.Fields))
		for _, f := range m.Fields {
			texts[f.Key] = f.Value.Text
		}
		isOther := func(f model.Field) bool { return f.Value.Type != model.String }
		if !m.Is(model.Map) || slices.ContainsFunc(m.Fields, isOther) {
			decline(m.Pos, "a generated object has data other than strings")
		}
		content[key] = texts
	}
	data, _ := json.Marshal(content) // it holds only strings
	sum := sha256.Sum256(data)
	return hashLetters.Replace(hex.EncodeToString(sum[:5]))
}
