package evaluate

import (
	"reflect"
	"slices"
	"sort"
	"sync"
	_ "unsafe" // for go:linkname

	_ "sigs.k8s.io/kustomize/api/krusty" // which links in the default tables
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// tables say which fields each step acts on. They have the form of a file under
// configurations, and are never changed.
type tables struct {
	NamePrefix                types.FsSlice `json:"namePrefix"`
	NameSuffix                types.FsSlice `json:"nameSuffix"`
	Namespace                 types.FsSlice `json:"namespace"`
	CommonLabels              types.FsSlice `json:"commonLabels"`
	Labels                    types.FsSlice `json:"labels"`
	TemplateLabels            types.FsSlice `json:"templateLabels"`
	VolumeClaimTemplateLabels types.FsSlice `json:"volumeClaimTemplateLabels"`
	CommonAnnotations         types.FsSlice `json:"commonAnnotations"`
	VarReference              types.FsSlice `json:"varReference"`
	Images                    types.FsSlice `json:"images"`
	Replicas                  types.FsSlice `json:"replicas"`
	NameReference             []referrers   `json:"nameReference"`

	merged     parallel.Memo[*tables, outcome[*tables]]
	references parallel.Memo[resid.Gvk, []reference]
}

// referrers are the fields that hold the name of an object of one type.
type referrers struct {
	resid.Gvk
	Fields types.FsSlice `json:"fieldSpecs"`
}

// plain returns the tables that are lists of fields, by their keys.
func (t *tables) plain() map[string]*types.FsSlice {
	return map[string]*types.FsSlice{
		"namePrefix": &t.NamePrefix, "nameSuffix": &t.NameSuffix, "namespace": &t.Namespace,
		"commonLabels": &t.CommonLabels, "labels": &t.Labels, "templateLabels": &t.TemplateLabels,
		"volumeClaimTemplateLabels": &t.VolumeClaimTemplateLabels, "commonAnnotations": &t.CommonAnnotations,
		"varReference": &t.VarReference, "images": &t.Images, "replicas": &t.Replicas,
	}
}

// defaultFieldSpecs returns the library's own tables, as YAML. It does not export them,
// and a copy would go stale in silence, where this stops linking.
//
//go:linkname defaultFieldSpecs sigs.k8s.io/kustomize/api/internal/konfig/builtinpluginconsts.GetDefaultFieldSpecs
func defaultFieldSpecs() []byte

var (
	noTables      = &tables{}
	defaultTables = sync.OnceValue(func() *tables {
		root, err := yaml.ParseValue(defaultFieldSpecs())
		if err != nil {
			panic(err)
		}
		return readTables(root)
	})
)

// configuredTables returns the default tables with a kustomization's configurations.
func configuredTables(f Folder, spec *model.Value) *tables {
	entries := items(spec, "configurations")
	if len(entries) == 0 {
		return defaultTables()
	}
	own := &tables{}
	for _, entry := range entries {
		if root := soleDocument(fileAt(f, entry.Text, entry.Pos), entry.Pos); root != nil {
			own = own.plus(readTables(root), entry.Pos)
		}
	}
	return defaultTables().plus(own, spec.Pos)
}

// soleDocument returns what a file of settings holds, or nil if it is empty.
func soleDocument(file File, at model.Pos) *model.Value {
	if len(file.Documents) == 0 {
		return nil
	}
	if len(file.Documents) > 1 {
		decline(at, "a file has several documents, of which kustomize reads one")
	}
	checkSeparators(file.Data, file.Documents)
	return new(reader).unterminated(file.Documents[0])
}

func readTables(root *model.Value) *tables {
	root = conform(root, reflect.TypeFor[tables]())
	t := &tables{}
	for key, table := range t.plain() {
		*table = readFieldSpecs(root.Get(key))
	}
	for _, entry := range items(root, "nameReference") {
		t.NameReference = append(t.NameReference, referrers{readGvk(entry), readFieldSpecs(entry.Get("fieldSpecs"))})
	}
	t.sort()
	return t
}

func readFieldSpecs(list *model.Value) (specs types.FsSlice) {
	for _, entry := range list.AsList() {
		spec := types.FieldSpec{Gvk: readGvk(entry), Path: text(entry, "path"), CreateIfNotPresent: entry.Get("create").AsBool()}
		specs = append(specs, spec)
	}
	return specs
}

func readGvk(v *model.Value) resid.Gvk {
	return resid.Gvk{Group: text(v, "group"), Version: text(v, "version"), Kind: text(v, "kind")}
}

// sort uses the library's algorithm, which is not stable: the order decides which of
// two overlapping entries survives a merge.
func (t *tables) sort() {
	for _, table := range t.plain() {
		sort.Sort(*table)
	}
	sort.Slice(t.NameReference, func(i, j int) bool { return t.NameReference[i].IsLessThan(t.NameReference[j].Gvk) })
}

// merge is plus, computed once for each pair. Nearly all builds come to the same few.
func (t *tables) merge(other *tables, at model.Pos) *tables {
	return once(&t.merged, other, func() *tables {
		sum := t.plus(other, at)
		for _, known := range []*tables{t, other} {
			if sum.equal(known) {
				return known
			}
		}
		return sum
	})
}

func (t *tables) plus(other *tables, at model.Pos) *tables {
	sum := &tables{NameReference: slices.Clone(t.NameReference)}
	first := t.plain()
	second := other.plain()
	for key, table := range sum.plain() {
		*table = mergeFieldSpecs(*first[key], *second[key], at)
	}
	for _, incoming := range other.NameReference {
		known := false
		for i, r := range sum.NameReference {
			if r.Equals(incoming.Gvk) {
				sum.NameReference[i].Fields = mergeFieldSpecs(r.Fields, incoming.Fields, at)
				known = true
			}
		}
		if !known {
			sum.NameReference = append(sum.NameReference, incoming)
		}
	}
	sum.sort()
	return sum
}

func mergeFieldSpecs(first, second types.FsSlice, at model.Pos) types.FsSlice {
	merged, err := slices.Clone(first).MergeAll(second)
	if err != nil {
		refuse(at)
	}
	return merged
}

func (t *tables) equal(other *tables) bool {
	second := other.plain()
	for key, table := range t.plain() {
		if !slices.Equal(*table, *second[key]) {
			return false
		}
	}
	same := func(a, b referrers) bool { return a.Gvk == b.Gvk && slices.Equal(a.Fields, b.Fields) }
	return slices.EqualFunc(t.NameReference, other.NameReference, same)
}

// forLabels returns the fields that an entry of labels acts on.
func (t *tables) forLabels(entry *model.Value) types.FsSlice {
	specs := readFieldSpecs(entry.Get("fields"))
	add := func(more types.FsSlice) { specs = mergeFieldSpecs(specs, more, entry.Pos) }
	add(t.Labels)
	if entry.Get("includeSelectors").AsBool() {
		add(t.CommonLabels)
		return specs
	}
	if entry.Get("includeTemplates").AsBool() {
		add(t.TemplateLabels)
	}
	if entry.Get("includeVolumeClaimTemplates").AsBool() {
		add(t.VolumeClaimTemplateLabels)
	}
	add(types.FsSlice{{Path: "metadata/labels", CreateIfNotPresent: true}})
	return specs
}
