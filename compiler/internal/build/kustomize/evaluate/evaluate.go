// Package evaluate builds kustomizations on immutable values. Each file is read
// once and each base built once, and every value keeps the place where it was written.
//
// kustomize's library is the definition. A build gives either exactly the library's
// objects, or a [Declined]: for what is not covered here, for whatever the library
// would refuse, and wherever its result depends on something that values do not hold.
// The caller then gives the whole build to the library.
//
// Much of the code reproduces what the library does by accident. The comments say
// where, and the differential test of package kustomize holds the two together.
package evaluate

import (
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/parallel"
)

// A Folder is a kustomization and what it names. It need not be on any disk.
// Folders that are equal under == are built once, and none may include itself.
type Folder interface {
	// Dir returns the folder's path from the root, with forward slashes and no links.
	Dir() string
	// Kustomization returns its document, in which every path is local.
	Kustomization() *model.Value
	// Folder returns the kustomization at a path as it is written there, or nil.
	Folder(path string) Folder
	// File returns the file at such a path.
	File(path string) (File, bool)
}

// A File is an input of a kustomization.
type File struct {
	Data      []byte          // for a generator, or the text of a sole document
	Documents []yaml.Document // none if it is not read as YAML
	// Rewritten says that the library would get the documents as [yaml.Append] writes
	// them, so that neither their styles nor their positions tell how they are spelled.
	Rewritten bool
}

// An Evaluator remembers what it has built. The zero Evaluator is ready for
// concurrent use.
type Evaluator struct {
	bases     parallel.Memo[Folder, outcome[*set]]
	resources parallel.Memo[*model.Value, outcome[[]*object]] // by a file's first document
	patches   parallel.Memo[*model.Value, outcome[*patch]]    // likewise, or by the string that holds it

	// With these, builds share the objects that their overlays leave alone.
	hashed   parallel.Memo[*object, outcome[*object]]
	finished parallel.Memo[*object, outcome[*model.Value]]
}

// A Result is what a kustomization builds.
type Result struct {
	Objects []Object // as under resources, whatever sortOptions says: fleetc has its own order
	Remarks []string // what the library would have logged
}

// An Object is one object out of a build.
type Object struct {
	Root    *model.Value
	Source  *model.Value // the document that it was made from; nil if it was generated
	History model.History
}

// A Declined says why a build is left to the library. It quotes no value.
type Declined struct {
	Pos    model.Pos
	Reason string
}

// Build returns the objects of a kustomization, or else why it does not.
func (e *Evaluator) Build(f Folder) (*Result, *Declined) {
	built := attempt(func() *Result {
		spec := readSpec(f)
		// These two count only at the top.
		if len(items(spec, "buildMetadata")) > 0 {
			decline(spec.KeyPos("buildMetadata"), "it has buildMetadata")
		}
		checkSortOptions(spec.Get("sortOptions"))
		return e.finish(e.base(f).clone(), spec.Pos)
	})
	return built.value, built.declined
}

// finish does what the library does once, to the objects of the top kustomization.
func (e *Evaluator) finish(s *set, top model.Pos) *Result {
	e.addHashes(s)
	s.mendReferences()
	result := &Result{Remarks: s.expandVars()}
	s.checkDistinct(top)
	result.Objects = make([]Object, 0, len(s.objects))
	for _, o := range s.objects {
		if root := once(&e.finished, o, o.finished); !isLocalConfig(root) {
			result.Objects = append(result.Objects, Object{root, o.source, o.history})
		}
	}
	return result
}

// decline ends the build. Any of a hundred places may find that it has to, and none
// above them has more to do than give up too, so it unwinds to [attempt].
func decline(at model.Pos, reason string) { panic(&Declined{at, reason}) }

// refuse ends a build that the library is expected to fail, in its own words.
func refuse(at model.Pos) { decline(at, "this looks like a mistake") }

// An outcome is a value, or why there is none.
type outcome[T any] struct {
	value    T
	declined *Declined
}

func attempt[T any](compute func() T) (o outcome[T]) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Declined:
			o.declined = cause
		default:
			panic(cause)
		}
	}()
	return outcome[T]{value: compute()}
}

// once returns what compute gives for the key, and declines each time if it did.
func once[K comparable, T any](memo *parallel.Memo[K, outcome[T]], key K, compute func() T) T {
	o := memo.Get(key, func() outcome[T] { return attempt(compute) })
	if o.declined != nil {
		panic(o.declined)
	}
	return o.value
}
