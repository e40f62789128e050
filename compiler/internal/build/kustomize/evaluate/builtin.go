package evaluate

import (
	"cmp"
	"reflect"
	"slices"

	"sigs.k8s.io/kustomize/api/filters/namespace"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/fleetc/fleetc/model"
)

// builtin has the fields of all the built-in transformers that are covered. Each reads its own.
type builtin struct {
	types.TypeMeta
	types.Patch
	Metadata               any                      `json:"metadata"`
	FieldSpecs             types.FsSlice            `json:"fieldSpecs"`
	Labels                 map[string]string        `json:"labels"`
	Annotations            map[string]string        `json:"annotations"`
	Prefix                 string                   `json:"prefix"`
	Suffix                 string                   `json:"suffix"`
	UnsetOnly              bool                     `json:"unsetOnly"`
	SetRoleBindingSubjects string                   `json:"setRoleBindingSubjects"`
	ImageTag               types.Image              `json:"imageTag"`
	Replica                types.Replica            `json:"replica"`
	Replacements           []types.ReplacementField `json:"replacements"`
	JSONOp                 string                   `json:"jsonOp"`
	Paths                  []string                 `json:"paths"`
}

// runTransformers carries out the entries of transformers: first those that are written
// in place, and then the files and folders.
func (e *Evaluator) runTransformers(f Folder, entries []*model.Value, s *set) {
	var inline, named []*object
	for _, entry := range entries {
		if file, ok := f.File(entry.Text); ok {
			named = append(named, e.objectsIn(file)...)
		} else if f.Folder(entry.Text) != nil {
			included := e.base(folderAt(f, entry))
			named = append(named, included.objects...)
			s.dirs = append(s.dirs, included.dirs...)
		} else {
			inline = append(inline, readInline(entry, false, readTransformers)...)
		}
	}
	configs := &set{objects: append(inline, named...), renamed: true}
	configs.checkDistinct(f.Kustomization().Pos)
	for _, config := range configs.objects {
		if config.id.ApiVersion() != "builtin" {
			refuse(config.root.Pos)
		}
		e.runTransformer(f, conform(config.finished(), reflect.TypeFor[builtin]()), s)
		s.checkDistinct(config.root.Pos)
	}
}

func readTransformers(file File, place placement) []*object {
	objects := readObjects(file)
	for _, o := range objects {
		o.identify()
		o.root = place.value(o.root)
	}
	return objects
}

func (e *Evaluator) runTransformer(f Folder, config *model.Value, s *set) {
	specs := readFieldSpecs(config.Get("fieldSpecs"))
	entry := func(key string) *model.Value { return cmp.Or(config.Get(key), emptyMap(config.Pos)) }
	addAffix := func(side affix, key string) {
		// Even an empty one changes the other fields that it is added to.
		isOther := func(spec types.FieldSpec) bool { return spec.Path != types.MetadataNamePath }
		if len(specs) == 0 || (text(config, key) == "" && slices.ContainsFunc(specs, isOther)) {
			decline(config.Pos, "a transformer has no prefix, or no fields")
		}
		s.addAffix(side, config.Get(key), specs)
	}
	switch kind := text(config, "kind"); kind {
	case "NamespaceTransformer":
		s.setNamespace(config.Get("metadata", "namespace"), namespacing{
			specs: specs, unsetOnly: config.Get("unsetOnly").AsBool(),
			subjects: namespace.RoleBindingSubjectMode(text(config, "setRoleBindingSubjects")),
		})
	case "PrefixTransformer":
		addAffix(prefix, "prefix")
	case "SuffixTransformer":
		addAffix(suffix, "suffix")
	case "PrefixSuffixTransformer":
		addAffix(prefix, "prefix")
		addAffix(suffix, "suffix")
	case "LabelTransformer":
		s.addPairs(kind, config.Get("labels"), specs)
	case "AnnotationsTransformer":
		s.addPairs(kind, config.Get("annotations"), specs)
	case "ImageTagTransformer":
		s.setImage(entry("imageTag"), specs)
	case "ReplicaCountTransformer":
		s.setReplicas(entry("replica"), specs)
	case "ReplacementTransformer":
		s.replaceAll(f, items(config, "replacements"))
	case "PatchTransformer":
		e.patch(f, config, s)
	case "PatchJson6902Transformer":
		e.patchJSON6902(f, config, "jsonOp", s)
	case "PatchStrategicMergeTransformer":
		e.patchStrategicMerge(f, entry("paths"), s)
	default:
		decline(config.Pos, "it has a rare kind of transformer")
	}
}
