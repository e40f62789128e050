package lock

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// ErrNewer is the error for a lock that a later release wrote.
var ErrNewer = errors.New("it was written by a newer fleetc")

// A Text is a lock that has been checked and parsed, but whose cluster names
// have not been looked up. That way it can be read beside the sources.
type Text struct{ root *model.Value }

var formatLine = regexp.MustCompile(`(?m)^format: (\d+)$`)

// Parse checks the file's format and checksum, and parses it.
func Parse(data []byte) (Text, error) {
	data = asWritten(data)
	match := formatLine.FindSubmatch(data)
	if match == nil {
		return Text{}, errors.New("it has no format line")
	}
	format, err := strconv.Atoi(string(match[1]))
	if err != nil || format > newestFormat {
		return Text{}, fmt.Errorf("%w: its format is %s, and this one reads up to %d", ErrNewer, match[1], newestFormat)
	}
	end := bytes.LastIndex(data, []byte("\n"+checksumKey)) + 1
	if string(data[end:])+"\n" != checksumLine(data[:end]) {
		return Text{}, errors.New("its checksum does not match, so it was edited, merged or cut short")
	}
	root, err := yaml.ParseStored(data[:end])
	if err != nil {
		return Text{}, err
	}
	return Text{migrate(root, format)}, nil
}

// asWritten undoes what git on Windows, or an editor's mere saving, does to a file.
func asWritten(data []byte) []byte {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	}
	return bytes.TrimRight(data, " \n")
}

// Resolve returns the lock, and the plan's clusters: those of the inventory and,
// as retired ones, those that only the lock knows. It sets each one's Index. The
// zero Text gives an empty lock.
func (t Text) Resolve(inventory []*model.Cluster) (*Lock, model.ClusterSet, error) {
	r := &reader{
		clusters: make(map[string]*model.Cluster, len(inventory)),
		defined:  t.root.Get("sets"),
		sets:     map[string]model.ClusterSet{},
	}
	all := slices.Clone(inventory)
	for _, c := range inventory {
		r.clusters[c.Name] = c
	}
	for _, c := range inventory {
		// Until the lock has the new name, what it says of the old one is about this cluster.
		if c.Formerly != "" && t.root.Get("clusters", c.Name) == nil {
			r.clusters[c.Formerly] = c
		}
	}
	for _, f := range t.root.Get("clusters").AsMap() {
		if r.clusters[f.Key] != nil {
			continue
		}
		if len(validation.IsDNS1123Subdomain(f.Key)) > 0 {
			r.fail("%q is not a cluster's name", f.Key)
		}
		r.clusters[f.Key] = &model.Cluster{Name: f.Key, Retired: true}
		all = append(all, r.clusters[f.Key])
	}
	slices.SortFunc(all, func(a, b *model.Cluster) int { return strings.Compare(a.Name, b.Name) })
	for i, c := range all {
		c.Index = i
	}
	l := New()
	if t.root != nil {
		r.value(t.root.Without("format").Without("sets"), reflect.ValueOf(l).Elem())
	}
	return l, all, r.err
}

type reader struct {
	clusters map[string]*model.Cluster
	defined  *model.Value
	sets     map[string]model.ClusterSet
	err      error
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func (r *reader) expect(v *model.Value, t model.Type) *model.Value {
	if v.Type != t {
		r.fail("it has %s in place of %s", v.Type, t)
	}
	return v
}

func (r *reader) value(v *model.Value, target reflect.Value) {
	switch x := target.Addr().Interface().(type) {
	case *model.ClusterSet:
		*x = r.set(r.expect(v, model.String).Text)
	case **model.Cluster:
		*x = r.cluster(v.Text)
	case *model.ID:
		*x = r.id(v.Text)
	case *model.Hash:
		sum, err := hex.DecodeString(v.Text)
		if err != nil || len(sum) < len(x) {
			r.fail("%q is not a hash", v.Text)
		}
		copy(x[:], sum)
	case *time.Time:
		if err := x.UnmarshalText([]byte(v.Text)); err != nil {
			r.fail("%w", err)
		}
	case *string:
		*x = v.AsString()
	case *bool:
		*x = r.expect(v, model.Bool).AsBool()
	case *int, *int64:
		n, _ := r.expect(v, model.Number).AsInt()
		target.SetInt(n)
	default:
		r.composite(v, target)
	}
}

func (r *reader) composite(v *model.Value, target reflect.Value) {
	switch t := target.Type(); t.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(t.Elem()))
		r.value(v, target.Elem())
	case reflect.Slice:
		target.Set(reflect.MakeSlice(t, len(r.expect(v, model.List).Items), len(v.Items)))
		for i, item := range v.Items {
			r.value(item, target.Index(i))
		}
	case reflect.Map:
		target.Set(reflect.MakeMapWithSize(t, len(r.expect(v, model.Map).Fields)))
		key := reflect.New(t.Key()).Elem()
		element := reflect.New(t.Elem()).Elem()
		for _, f := range v.Fields {
			r.value(model.NewString(f.Key), key)
			r.value(f.Value, element)
			target.SetMapIndex(key, element)
		}
	default:
		fields := fieldsOf(t)
		for _, f := range r.expect(v, model.Map).Fields {
			if i := slices.IndexFunc(fields, func(known field) bool { return known.key == f.Key }); i >= 0 {
				r.value(f.Value, target.FieldByIndex(fields[i].index))
			} else {
				r.fail("it has the unknown field %q", f.Key)
			}
		}
	}
}

func (r *reader) cluster(name string) *model.Cluster {
	if r.clusters[name] == nil {
		r.fail("it uses the cluster %q without listing it", name)
		return &model.Cluster{}
	}
	return r.clusters[name]
}

func (r *reader) set(text string) model.ClusterSet {
	if set, known := r.sets[text]; known {
		return set
	}
	var members []*model.Cluster
	if strings.HasPrefix(text, setPrefix) {
		for _, name := range r.defined.Get(text).AsList() {
			members = append(members, r.cluster(name.Text))
		}
	} else {
		for name := range strings.FieldsSeq(text) {
			members = append(members, r.cluster(name))
		}
	}
	if members == nil {
		r.fail("it uses the set %q without defining it", text)
	}
	r.sets[text] = slices.Clip(model.NewClusterSet(members...))
	return r.sets[text]
}

func (r *reader) id(text string) (id model.ID) {
	kind, rest, _ := strings.Cut(text, "/")
	id.Kind, id.Group, _ = strings.Cut(kind, ".")
	if namespace, name, namespaced := strings.Cut(rest, "/"); namespaced {
		id.Namespace = namespace
		id.Name = name
	} else {
		id.Name = rest
	}
	if id.Kind == "" || id.Name == "" {
		r.fail("%q is not an object's identity", text)
	}
	return id
}

type field struct {
	key   string
	index []int
}

var structFields parallel.Memo[reflect.Type, []field]

func fieldsOf(t reflect.Type) []field {
	return structFields.Get(t, func() []field { return taggedFields(t) })
}

func taggedFields(t reflect.Type) []field {
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if key, tagged := f.Tag.Lookup("lock"); tagged {
			fields = append(fields, field{key, f.Index})
		}
	}
	return fields
}
