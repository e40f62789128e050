package evaluate

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/fleetc/fleetc/model"
)

func (s *set) generateAll(f Folder, spec *model.Value) {
	for _, entry := range items(spec, "configMapGenerator") {
		s.absorb(generate(f, "ConfigMap", entry, spec.Get("generatorOptions")), entry)
	}
	for _, entry := range items(spec, "secretGenerator") {
		s.absorb(generate(f, "Secret", entry, spec.Get("generatorOptions")), entry)
	}
}

// generate makes the object of a generator's entry. shared are the kustomization's options.
func generate(f Folder, kind string, entry, shared *model.Value) *object {
	at := entry.Pos
	option := func(key string) bool { return entry.Get("options", key).AsBool() || shared.Get(key).AsBool() }
	metadata := emptyMap(at)
	for _, key := range []string{"name", "namespace"} {
		if v := entry.Get(key); v.AsString() != "" {
			metadata = metadata.With(newString(v.Text, v.Pos), key)
		}
	}
	for _, key := range []string{"labels", "annotations"} {
		metadata = withStrings(metadata, key, shared.Get(key), entry.Get("options", key))
	}
	root := emptyMap(at).With(newString("v1", at), "apiVersion").With(newString(kind, at), "kind").With(metadata, "metadata")
	if option("immutable") {
		root = root.With(parsePlain("true", at), "immutable")
	}
	var data, binary []model.Field
	for _, p := range readPairs(f, entry) {
		switch {
		case kind == "Secret":
			data = append(data, model.Field{Key: p.key, Value: encoded(p.value, p.pos)})
		case utf8.ValidString(p.value):
			data = append(data, model.Field{Key: p.key, Value: newString(p.value, p.pos)})
		default:
			binary = append(binary, model.Field{Key: p.key, Value: encoded(p.value, p.pos)})
		}
	}
	if len(data) > 0 || kind == "Secret" {
		root = root.With(withFields(entry, data), "data")
	}
	if len(binary) > 0 {
		root = root.With(withFields(entry, binary), "binaryData")
	}
	if written := entry.Get("type"); written.AsString() != "" {
		root = root.With(newString(written.Text, written.Pos), "type")
	} else if kind == "Secret" {
		root = root.With(newString("Opaque", at), "type")
	}
	o := &object{root: root, traits: traits{needsHash: !option("disableNameSuffixHash"), hashedBy: at}}
	o.annotate()
	o.identify()
	return o
}

// withStrings sets a field of m to the pairs of two maps of strings, of which the second
// wins, or removes it if there are none.
func withStrings(m *model.Value, key string, first, second *model.Value) *model.Value {
	var fields []model.Field
	for _, f := range slices.Concat(second.AsMap(), first.AsMap()) {
		if winner := second.Get(f.Key); winner == nil || winner == f.Value {
			checkNewKey(f.Key, f.Value.Pos)
			fields = append(fields, model.Field{Key: f.Key, Value: newString(f.Value.Text, f.Value.Pos)})
		}
	}
	if len(fields) == 0 {
		return m.Without(key)
	}
	sameKey := func(a, b model.Field) bool { return a.Key == b.Key }
	return m.With(withFields(m, slices.CompactFunc(model.NewMap(fields...).Fields, sameKey)), key)
}

// encoded returns base64 as the library writes it: in lines, unless it is short.
func encoded(data string, at model.Pos) *model.Value {
	const width = 70
	text := base64.StdEncoding.EncodeToString([]byte(data))
	if len(text) >= width {
		var lines strings.Builder
		for line := range slices.Chunk([]byte(text), width) {
			lines.Write(line)
			lines.WriteByte('\n')
		}
		text = lines.String()
	}
	return newString(text, at)
}

// A pair is an entry of a generated object's data.
type pair struct {
	key, value string
	pos        model.Pos
}

// readPairs returns a generator's pairs, sorted.
func readPairs(f Folder, entry *model.Value) (pairs []pair) {
	envs := items(entry, "envs")
	if text(entry, "env") != "" {
		envs = append(envs, entry.Get("env"))
	}
	for _, v := range envs {
		pairs = append(pairs, readEnv(fileAt(f, v.Text, v.Pos).Data, v.Pos)...)
	}
	for _, v := range items(entry, "literals") {
		key, value, ok := strings.Cut(v.Text, "=")
		if !ok {
			refuse(v.Pos)
		}
		if last := len(value) - 1; last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'') {
			value = value[1:last]
		}
		pairs = append(pairs, pair{key, value, v.Pos})
	}
	for _, v := range items(entry, "files") {
		key, file, named := strings.Cut(v.Text, "=")
		if !named {
			file = v.Text
			key = path.Base(file)
		}
		if strings.Contains(file, "=") {
			refuse(v.Pos)
		}
		pairs = append(pairs, pair{key, string(fileAt(f, file, v.Pos).Data), v.Pos})
	}
	slices.SortFunc(pairs, func(a, b pair) int { return strings.Compare(a.key, b.key) })
	for i, p := range pairs {
		checkNewKey(p.key, p.pos)
		if i > 0 && pairs[i-1].key == p.key {
			refuse(p.pos)
		}
	}
	return pairs
}

func readEnv(data []byte, at model.Pos) (pairs []pair) {
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		if len(line) >= bufio.MaxScanTokenSize || !utf8.Valid(line) {
			decline(at, "a line of this file is very long, or is not text")
		}
		content := strings.TrimSuffix(strings.TrimSuffix(string(line), "\n"), "\r")
		key, value, _ := strings.Cut(strings.TrimLeftFunc(content, unicode.IsSpace), "=")
		if key != "" && key[0] != '#' {
			pairs = append(pairs, pair{key, value, at})
		}
	}
	return pairs
}

// absorb adds a generated object, or has it replace or merge with the one of its name.
func (s *set) absorb(generated *object, entry *model.Value) {
	behavior := text(entry, "behavior")
	i := s.find(generated.id.Name, generated.id.Equals, entry.Pos)
	if (i >= 0) != (behavior == "merge" || behavior == "replace") {
		refuse(entry.Pos)
	}
	if i < 0 {
		s.objects = append(s.objects, generated)
		return
	}
	s.edit(i, cause{"the generator", entry.Pos}, func(o *object) {
		root := generated.root
		if behavior == "merge" {
			root = withStrings(root, "data", o.data(), root.Get("data"))
			root = withStrings(root, "binaryData", o.strings(o.root.Get("binaryData")), root.Get("binaryData"))
			root = withFields(o.root, root.Fields) // it stays where it was first written
		} else {
			o.source = nil
		}
		metadata := root.Get("metadata").Without("namespace").With(o.root.Get("metadata", "name"), "name")
		if o.id.Namespace != "" {
			metadata = metadata.With(o.root.Get("metadata", "namespace"), "namespace")
		}
		for _, key := range []string{"labels", "annotations"} {
			metadata = withStrings(metadata, key, o.strings(o.root.Get("metadata", key)), metadata.Get(key))
		}
		o.root = root.With(metadata, "metadata")
		o.needsHash = o.needsHash && generated.needsHash
		o.throughJSON = false
		o.linked = nil
		if o.annotated {
			o.annotate()
		}
	})
	s.checkDistinct(entry.Pos)
}

// strings is asStrings for a map that may be absent.
func (o *object) strings(m *model.Value) *model.Value {
	if m.Absent() {
		return nil
	}
	return o.asStrings(m)
}

// data returns what a generator merges with: for a Secret, its stringData too.
func (o *object) data() *model.Value {
	read := func(key string) *model.Value {
		m := o.root.Get(key)
		if m.Absent() {
			return emptyMap(o.root.Pos)
		}
		if null := findScalar(m, (*model.Value).Absent); null != nil {
			decline(null.Pos, "a generator merges with a null")
		}
		return o.asStrings(m)
	}
	data := read("data")
	if o.id.Kind == "Secret" {
		if o.root.Get("data").Is(model.Null) {
			decline(o.root.Pos, "a generator merges with a null")
		}
		for _, f := range read("stringData").Fields {
			data = data.With(encoded(f.Value.Text, f.Value.Pos), f.Key)
		}
	}
	return data
}
