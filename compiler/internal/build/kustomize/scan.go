package kustomize

import (
	"path"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

// maxSteps bounds the kustomizations that one build runs. A base is built anew
// each time it is included, so a few small files can ask for billions.
const maxSteps = 10_000

// A scanner checks one kustomization and gathers its inputs.
type scanner struct {
	*Graph
	k     *kustomization
	diags *model.Diagnostics // of k alone
	// inConfiguration is set within that of a generator or transformer. kustomize
	// gets its text as it is written, so its paths cannot be rewritten.
	inConfiguration bool
	configured      int // how many such configurations it has met
}

func (g *Graph) scan(dir string) *kustomization {
	if k := g.byDir[dir]; k != nil {
		return k
	}
	k := &kustomization{
		dir: dir, scanning: true, steps: 1,
		files: map[string]input{}, links: map[string]string{}, rewrites: map[*model.Value]string{},
	}
	g.byDir[dir] = k
	s := &scanner{Graph: g, k: k, diags: &k.remarks}
	k.root = s.readKustomization()
	if k.root != nil {
		s.checkFields()
		s.scanPaths()
	}
	if k.steps > maxSteps && !k.broken {
		s.diags.Errorf(k.root.Pos, "limit", "this build would run more than %d kustomizations", maxSteps).
			Hintf("a base is built once for each time that it is included")
	}
	k.scanning = false
	k.broken = k.broken || s.diags.Has(model.Error)
	*g.diags = append(*g.diags, *s.diags...)
	return k
}

func (s *scanner) readKustomization() *model.Value {
	entries, err := s.repo.ReadDir(s.k.dir)
	if err != nil {
		s.repo.Report(model.Pos{}, s.k.dir, err, s.diags)
		return nil
	}
	var root *model.Value
	first := ""
	for _, entry := range entries {
		if !hasName(entry.Name()) || entry.IsDir() {
			continue
		}
		p := path.Join(s.k.dir, entry.Name())
		file, ok := s.resolveFile(p, model.Pos{})
		if first != "" {
			s.diags.Errorf(s.repo.Start(p), "kustomize",
				"this folder has two kustomizations, %s and %s", first, entry.Name()).
				Hintf("remove or rename one")
			return nil
		}
		first = entry.Name()
		if ok {
			root = s.soleDocument(file)
		}
	}
	return root
}

func (s *scanner) soleDocument(file string) *model.Value {
	parsed := s.repo.Parse(file)
	*s.diags = append(*s.diags, parsed.Diagnostics...)
	switch docs := parsed.Documents; {
	case parsed.Failed():
	case len(docs) == 0:
		s.diags.Errorf(s.repo.Start(file), "kustomize", "this kustomization is empty").
			Hintf("write `resources: []` if it is to deliver nothing")
	case len(docs) > 1:
		s.diags.Errorf(docs[1].Root.Pos, "kustomize",
			"kustomize would ignore all but the first document of a kustomization").
			Hintf("move this one to a file of its own")
	case !docs[0].Root.Is(model.Map):
		s.diags.Errorf(docs[0].Root.Pos, "wrong-type", "a kustomization must be a map, not %s", docs[0].Root.Type)
	default:
		return docs[0].Root
	}
	return nil
}

// scanPaths covers every field of a kustomization that kustomize loads from.
func (s *scanner) scanPaths() {
	root := s.k.root
	for _, v := range texts(root, "resources", "bases") {
		s.resource(v)
	}
	for _, v := range texts(root, "components") {
		if dir, isDir, ok := s.fileOrFolder(v); ok && isDir {
			s.k.components = append(s.k.components, s.include(v, dir))
		} else if ok {
			s.diags.Errorf(v.Pos, "kustomize", "a component must be a folder, and %s is a file", v.Text)
		}
	}
	for _, v := range texts(root, "crds", "configurations", "openapi.path", "replacements.path") {
		s.yamlFile(v)
	}
	s.scanPatches(root, "patchesStrategicMerge", "patches", "patchesJson6902")
	for _, entry := range each(root, "configMapGenerator") {
		s.generator(entry, false)
	}
	for _, entry := range each(root, "secretGenerator") {
		s.generator(entry, true)
	}
	for _, v := range texts(root, "generators", "transformers", "validators") {
		s.plugins(v)
	}
	s.scanHelm()
}

// scanPatches takes the patches of v: those under mixed, each a path or a
// patch's text, and the entries, each with a path or a patch.
func (s *scanner) scanPatches(v *model.Value, mixed string, entries ...string) {
	for _, patch := range texts(v, mixed) {
		if isInline(patch) {
			s.addPatches(s.inline(patch))
		} else {
			s.addPatches(s.yamlFile(patch))
		}
	}
	for _, keys := range entries {
		for _, entry := range each(v, keys) {
			for _, file := range texts(entry, "path") {
				s.addPatches(s.yamlFile(file))
			}
			for _, patch := range texts(entry, "patch", "patches", "jsonOp") {
				s.addPatches(s.inline(patch))
			}
		}
	}
}

func (s *scanner) addPatches(docs []yaml.Document) {
	for _, doc := range docs {
		s.k.patches = append(s.k.patches, doc.Root)
		s.refuseEncrypted(doc.Root, "patch",
			"list the whole encrypted object under resources, in the overlay that is to have it")
	}
}

// generator takes an entry that makes a ConfigMap or a Secret.
func (s *scanner) generator(entry *model.Value, secret bool) {
	s.k.generated = append(s.k.generated, entry)
	var contents []string
	for _, v := range texts(entry, "files") {
		data := s.dataFile(v)
		if !secret {
			s.refuseEncryptedData(v, data)
		}
		contents = append(contents, string(data))
	}
	for _, v := range texts(entry, "envs", "env") {
		data := s.envFile(v)
		s.refuseEncryptedData(v, data)
		contents = append(contents, string(data))
	}
	for _, v := range texts(entry, "literals") {
		contents = append(contents, v.Text)
	}
	if secret {
		s.k.secrets = append(s.k.secrets, contents...)
	}
}
