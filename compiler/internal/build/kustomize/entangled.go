package kustomize

import (
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/fleetc/fleetc/model"
)

// Parts of one build can affect each other in two ways. kustomize refuses two
// objects with one identity. And last of all it mends references: where a field
// has an earlier name of an object that the referrer can see, it writes the present
// name, and into a reference that is a map, the present namespace too.
//
// The tests below err on the safe side: any text in an object may be a reference.

// A clue is something that an object of one part offers, and one of another seeks.
type clue struct {
	sort      clueSort
	text      string
	namespace string // as kustomize compares them, or one of the two below
}

const (
	everywhere = resid.TotallyNotANamespace // offered to, or sought in, any namespace
	anywhere   = "*"                        // sought by those who can see every namespace
)

type clueSort int

const (
	identity     clueSort = iota // a kind and a name
	earlierName                  // of an object that was renamed
	nameInMap                    // of an object that may have been moved to another namespace
	originalHome                 // the namespace in which an object was written
)

// A tangle holds the parts that offer and seek each clue.
type tangle struct {
	offers map[clue][]int
	parent []int // a forest, with a tree for each group of parts
}

// entangled returns the indexes of the products, in groups that cannot affect one
// another. Groups, and their members, are in order.
func entangled(products []*product) [][]int {
	t := tangle{offers: map[clue][]int{}, parent: make([]int, len(products))}
	if len(products) > 1 && !slices.ContainsFunc(products, (*product).hasUnknownNames) {
		for i, p := range products {
			t.parent[i] = i
			p.offer(func(c clue) { t.offer(c, i) })
		}
		for i, p := range products {
			p.seek(func(c clue) { t.seek(c, i) })
		}
	}
	var groups [][]int
	groupOf := map[int]int{}
	for i := range products {
		root := t.root(i)
		if _, ok := groupOf[root]; !ok {
			groupOf[root] = len(groups)
			groups = append(groups, nil)
		}
		groups[groupOf[root]] = append(groups[groupOf[root]], i)
	}
	return groups
}

func (t *tangle) root(i int) int {
	for t.parent[i] != i {
		t.parent[i] = t.parent[t.parent[i]]
		i = t.parent[i]
	}
	return i
}

func (t *tangle) offer(c clue, part int) {
	for _, namespace := range []string{c.namespace, anywhere} {
		c.namespace = namespace
		if parts := t.offers[c]; len(parts) == 0 || parts[len(parts)-1] != part {
			t.offers[c] = append(parts, part)
		}
	}
}

func (t *tangle) seek(c clue, part int) {
	sought := []string{c.namespace, everywhere}
	if c.namespace == everywhere {
		sought = []string{anywhere}
	}
	for _, namespace := range sought {
		c.namespace = namespace
		parts := t.offers[c]
		for _, other := range parts {
			t.parent[t.root(other)] = t.root(part)
		}
		if len(parts) > 1 {
			t.offers[c] = parts[:1] // they are one group now
		}
	}
}

// hasUnknownNames reports whether an object may have had names that its ancestor
// does not know of, as when a patch or a transformer renamed it.
func (p *product) hasUnknownNames() bool {
	return !p.followed || slices.ContainsFunc(p.outputs, func(o output) bool {
		return o.from.likeness(model.NewObject(o.root).ID) < sameName
	})
}

// namespaceOf returns an object's namespace as kustomize compares it.
func namespaceOf(root *model.Value) string {
	group, version := resid.ParseGroupVersion(root.Get("apiVersion").AsString())
	gvk := resid.NewGvk(group, version, root.Get("kind").AsString())
	return resid.NewResIdWithNamespace(gvk, "", root.Get("metadata", "namespace").AsString()).EffectiveNamespace()
}

// earlierNames returns the names that an object had before its present one.
func (o output) earlierNames() []string {
	present := o.root.Get("metadata", "name").AsString()
	return slices.DeleteFunc(slices.Clone(o.from.names), func(name string) bool { return name == present })
}

func (p *product) offer(offer func(clue)) {
	// kustomize notes an object's earlier identity only when it transforms it.
	transformed := slices.ContainsFunc(p.build.all, func(k *kustomization) bool { return !k.isListing() })
	for _, o := range p.outputs {
		namespace := namespaceOf(o.root)
		offer(clue{identity, o.from.kind + " " + o.from.name(), namespace})
		offer(clue{originalHome, cmp.Or(o.from.namespaces[0], resid.DefaultNamespace), everywhere})
		offer(clue{originalHome, namespace, everywhere})
		for _, name := range o.earlierNames() {
			offer(clue{earlierName, name, namespace})
		}
		if transformed && namespace != everywhere {
			offer(clue{nameInMap, o.from.name(), namespace})
		}
	}
	// Local configuration is dropped only after references are mended, and there is
	// no telling in which namespace it was by then.
	for _, a := range p.dropped {
		offer(clue{identity, a.kind + " " + a.name(), everywhere})
		for _, name := range a.names {
			offer(clue{earlierName, name, everywhere})
		}
	}
}

// seek goes by the objects as they were before the part's own references were
// mended: any present name may have been an earlier one.
func (p *product) seek(seek func(clue)) {
	earlier := map[string][]string{}
	var accountHomes []string
	for _, o := range p.outputs {
		name := o.root.Get("metadata", "name").AsString()
		earlier[name] = append(earlier[name], o.earlierNames()...)
		if o.from.kind == "ServiceAccount" {
			accountHomes = append(accountHomes, cmp.Or(o.from.namespaces[0], resid.DefaultNamespace))
		}
	}
	slices.Sort(accountHomes)
	accountHomes = slices.Compact(accountHomes)

	for _, o := range p.outputs {
		seen := []string{namespaceOf(o.root)}
		seek(clue{identity, o.from.kind + " " + o.from.name(), seen[0]})
		if o.from.kind == "RoleBinding" { // it also sees into the namespaces of its subjects
			seen = append(seen, accountHomes...)
			for _, namespace := range texts(o.root, "subjects.namespace") {
				seen = append(seen, namespace.Text)
			}
		}
		seekName := func(sort clueSort, name string) {
			for _, namespace := range seen {
				seek(clue{sort, name, namespace})
				for _, before := range earlier[name] {
					seek(clue{sort, before, namespace})
				}
			}
		}
		visitScalars(o.root, func(text string) { seekName(earlierName, text) })
		for _, reference := range mapReferences(o.root) {
			name := text(reference, "name")
			seekName(nameInMap, name)
			// kustomize looks among the objects that were written in the namespace
			// of the reference, and only if there are none among those that are in it.
			if namespace := text(reference, "namespace"); namespace != "" && len(earlier[name]) > 0 {
				seek(clue{originalHome, namespace, everywhere})
			}
		}
	}
	for _, a := range p.dropped {
		seek(clue{identity, a.kind + " " + a.name(), everywhere})
	}
}

// mapReferences returns the references that kustomize gives a namespace.
func mapReferences(root *model.Value) []*model.Value {
	return slices.Concat(
		each(root, "subjects"),
		each(root, "webhooks.clientConfig.service"),
		each(root, "spec.configSource.configMap"),
		each(root, "parameters.secretRef"),
	)
}
