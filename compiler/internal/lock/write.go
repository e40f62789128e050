package lock

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// newestFormat is the one that this release writes.
const newestFormat = 3

const (
	header      = "# Written by fleetc, which reads it back to keep placements stable. Do not edit.\n"
	checksumKey = "checksum: "
	setPrefix   = "$"
	// A set of up to inlineSet clusters is spelled out where it is used.
	inlineSet = 4
)

// Bytes returns the file's text. Equal locks give equal bytes.
func (l *Lock) Bytes() []byte {
	w := &writer{
		byFirst:   map[setKey]*model.Value{},
		byMembers: map[string]*model.Value{},
		taken:     map[string]bool{},
	}
	root := cmp.Or(w.value(reflect.ValueOf(l)), model.NewMap())
	if len(w.sets) > 0 {
		root = root.With(model.NewMap(w.sets...), "sets")
	}
	text := fmt.Appendf(nil, "%sformat: %d\n", header, newestFormat)
	if len(root.Fields) > 0 {
		text = yaml.Append(text, root)
	}
	return append(text, checksumLine(text)...)
}

func checksumLine(text []byte) string {
	return fmt.Sprintf("%s\"%08x\"\n", checksumKey, crc32.ChecksumIEEE(text))
}

// spell returns "Kind.group/namespace/name", less the parts that are empty.
func spell(id model.ID) string {
	kind := id.Kind
	if id.Group != "" {
		kind += "." + id.Group
	}
	if id.Namespace == "" {
		return kind + "/" + id.Name
	}
	return kind + "/" + id.Namespace + "/" + id.Name
}

type writer struct {
	path      []string // the keys above the value being written
	sets      []model.Field
	byFirst   map[setKey]*model.Value
	byMembers map[string]*model.Value
	taken     map[string]bool
}

// A setKey recognises a shared set without reading its members.
type setKey struct {
	first  **model.Cluster
	length int
}

// value returns nil for what is zero or empty, which the file leaves out.
func (w *writer) value(v reflect.Value) *model.Value {
	if v.IsZero() {
		return nil
	}
	switch x := v.Interface().(type) {
	case model.ClusterSet:
		return w.set(x)
	case *model.Cluster:
		return model.NewString(x.Name)
	case model.ID:
		return model.NewString(spell(x))
	case model.Hash:
		return model.NewString(x.String())
	case time.Time:
		return model.NewString(x.UTC().Format(time.RFC3339))
	}
	switch v.Kind() {
	case reflect.Pointer:
		return w.value(v.Elem())
	case reflect.Struct:
		var members []member
		for _, f := range fieldsOf(v.Type()) {
			members = append(members, member{f.key, v.FieldByIndex(f.index)})
		}
		return w.mapping(members)
	case reflect.Map:
		members := make([]member, 0, v.Len())
		for key, element := range v.Seq2() {
			members = append(members, member{key: w.value(key).Text, value: element})
		}
		return w.mapping(members)
	case reflect.Slice:
		return w.list(v)
	case reflect.String:
		return model.NewString(v.String())
	case reflect.Bool:
		return model.NewBool(true)
	default:
		return model.NewInt(v.Int())
	}
}

type member struct {
	key   string
	value reflect.Value
}

func (w *writer) mapping(members []member) *model.Value {
	slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	var fields []model.Field
	for _, m := range members {
		w.path = append(w.path, m.key)
		if v := w.value(m.value); v != nil {
			fields = append(fields, model.Field{Key: m.key, Value: v})
		}
		w.path = w.path[:len(w.path)-1]
	}
	if fields == nil {
		return nil
	}
	return &model.Value{Type: model.Map, Fields: fields}
}

func (w *writer) list(v reflect.Value) *model.Value {
	if v.Len() == 0 {
		return nil
	}
	list := model.NewList()
	for _, item := range v.Seq2() {
		list.Items = append(list.Items, cmp.Or(w.value(item), &model.Value{Type: model.Null}))
	}
	return list
}

// set returns a small set's names, or a reference to a larger one. That is named
// after the place of its first use and not after its members, so that a cluster
// that joins changes one line and not every reference.
func (w *writer) set(set model.ClusterSet) *model.Value {
	if len(set) == 0 {
		return nil
	}
	if len(set) <= inlineSet {
		return model.NewString(strings.Join(set.Names(), " "))
	}
	key := setKey{&set[0], len(set)}
	if w.byFirst[key] != nil {
		return w.byFirst[key]
	}
	members := make([]byte, 0, 4*len(set))
	for _, c := range set {
		members = binary.LittleEndian.AppendUint32(members, uint32(c.Index))
	}
	if w.byMembers[string(members)] == nil {
		w.byMembers[string(members)] = w.define(set)
	}
	w.byFirst[key] = w.byMembers[string(members)]
	return w.byFirst[key]
}

func (w *writer) define(set model.ClusterSet) (reference *model.Value) {
	place := strings.Join(w.path, "\x00")
	var name string
	for attempt := 0; name == "" || w.taken[name]; attempt++ {
		sum := sha256.Sum256(fmt.Append(nil, place, attempt))
		name = fmt.Sprintf("%s%x", setPrefix, sum[:4])
	}
	w.taken[name] = true
	names := make([]model.Value, len(set))
	list := model.NewList(make([]*model.Value, len(set))...)
	for i, c := range set {
		names[i] = model.Value{Type: model.String, Text: c.Name}
		list.Items[i] = &names[i]
	}
	w.sets = append(w.sets, model.Field{Key: name, Value: list})
	return model.NewString(name)
}
