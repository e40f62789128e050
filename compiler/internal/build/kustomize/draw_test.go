package kustomize

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
)

// A drawing makes a tree of kustomizations from a seed. Names are few, so that objects
// often refer to one another, and most entries aim at an object that is there.
type drawing struct {
	*rand.Rand
	files tree
	odd   int // in how many of 100 places something unusual is written
	next  int
	bases []drawnBase
}

type drawnBase struct {
	dir     string
	objects []drawn
}

// A drawn is an object, under its first name.
type drawn struct {
	*shape
	name, namespace string
}

func drawTree(seed uint64) tree {
	d := &drawing{Rand: rand.New(rand.NewPCG(seed, 0)), files: tree{}}
	d.odd = []int{0, 0, 3, 10, 25}[d.IntN(5)]
	d.kustomization("top", "Kustomization", 0, nil)
	return d.files
}

func (d *drawing) chance(percent int) bool { return d.IntN(100) < percent }

func (d *drawing) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d *drawing) fresh(prefix string) string {
	d.next++
	return fmt.Sprint(prefix, d.next)
}

var (
	hole         = regexp.MustCompile(`<[a-z]+>`)
	alternatives = regexp.MustCompile(`«[^«»]*»`)
)

// fill expands a template. In it «a¦b» is a choice, a line that starts with ? is there
// half of the time with all that is indented below it, one with ! only as an oddity,
// and <word> is a value of some sort.
func (d *drawing) fill(template string) string {
	var text strings.Builder
	skipBelow := -1
	for line := range strings.Lines(template) {
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		if skipBelow >= 0 && indent > skipBelow {
			continue
		}
		skipBelow = -1
		if content[0] == '?' || content[0] == '!' {
			if (content[0] == '?' && d.chance(50)) || (content[0] == '!' && !d.chance(d.odd)) {
				skipBelow = indent
				continue
			}
			line = line[:indent] + content[1:]
		}
		for alternatives.MatchString(line) {
			line = alternatives.ReplaceAllStringFunc(line, func(s string) string {
				return d.pick(strings.Split(strings.Trim(s, "«»"), "¦")...)
			})
		}
		line = hole.ReplaceAllStringFunc(line, d.value)
		text.WriteString(strings.ReplaceAll(line, "↵", "\n"+strings.Repeat(" ", indent+4)))
	}
	return text.String()
}

var oddScalars = []string{
	"", "null", "~", "yes", "No", "True", "1.0", "0.5", "1e3", "0x10", "0755", "1_000", "12345678", "1234567890123456789",
	"2024-01-02", "2024-01-02T03:04:05Z", "2024-01-02T03:04:05.10+01:00", "''", `"80"`, "'true'", "'null'", "80", "true", "=",
	`" lead"`, `"a\tb\u0001"`, `"\n"`, "'a: b'", "é\u00a0x", "!!str 5", "[]", "{}", "[a, null]", "{a: }", "plain # one",
	"|↵one↵two", "|-↵80", "|+↵one↵", ">↵one↵two", ">-↵one↵  deeper↵two", ">↵one↵↵two", "|↵↵late", "|↵↵late↵  two↵", `" a\n b\nc"`, `"\ta\nb"`, `"a\u2028b\nc"`, "-0", "+1", "0o17", ".5", "1e400", "<<",
	"|↵a ↵	b 😀", "'a↵↵b'", ">+↵a↵↵", ">↵ a↵b", "1000000.5", "0.00001", "-1.50", "1:30", "2024-1-2", "9007199254740993", "&x a", "one↵two", `x # {"a": "b"}`,
}

func (d *drawing) value(kind string) string {
	if kind != "<name>" && kind != "<ns>" && kind != "<key>" && kind != "<string>" && d.chance(d.odd) {
		return d.pick(oddScalars...)
	}
	switch kind {
	case "<name>":
		return d.pick("a", "a", "b", "b", "c", "x-a", "default")
	case "<ns>":
		return d.pick("one", "two", "default")
	case "<key>":
		if d.chance(d.odd / 2) {
			return d.pick("'80'", "'y'", "'true'", "a.b/c")
		}
		return d.pick("app", "tier")
	case "<number>":
		return d.pick("1", "2", "80")
	case "<image>":
		return d.pick("web", "web:1", `"web:1.0"`, "host:5000/web:2", "web@sha256:ab", "r.io/db:1@sha256:ab", "webs")
	case "<string>":
		if d.chance(d.odd) {
			return d.pick(`"80"`, "'true'", "''", "'yes'", "'1.0'", `"one\ntwo\n"`, "'a: b'", `" lead"`, "'2024-01-02'")
		}
	}
	return d.pick("one", "two", `"three"`, "'5'", "a/b/c", "$(V)", "x-$(W)-$$(V)")
}

// file adds a file to a folder, and returns its name.
func (d *drawing) file(dir, text string) string {
	name := d.fresh("f") + ".yaml"
	if d.chance(d.odd) {
		text = strings.TrimSuffix(text, "\n")
	}
	d.files[dir+"/"+name] = text
	return name
}

func indented(text, margin string) string {
	return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin) + "\n"
}

func (d *drawing) resources(dir string, taken []drawn) (file string, objects []drawn) {
	var documents []string
	for range 1 + d.IntN(3) {
		o := drawn{shape: &shapes[d.IntN(len(shapes))], name: d.value("<name>")}
		for _, other := range append(taken, objects...) {
			if other.kind == o.kind && other.name == o.name && d.chance(95) {
				o.name = d.fresh("n")
			}
		}
		if !o.clusterScoped && d.chance(30) {
			o.namespace = d.value("<ns>")
		}
		objects = append(objects, o)
		documents = append(documents, o.header()+d.fill(metadata+o.body))
	}
	if d.chance(8) {
		list := d.fill("apiVersion: v1\nkind: «List¦List¦ThingList»\nitems:\n")
		for _, doc := range documents {
			list += "- " + indented(doc, "  ")[2:]
		}
		documents = []string{list}
	}
	if d.chance(8) { // as JSON, in which every map is between brackets
		if root, err := yaml.ParseValue([]byte(documents[0])); err == nil {
			documents[0] = root.String() + "\n"
		}
	}
	return d.file(dir, d.pick("", "", "---\n", "# A file.\n---\n")+strings.Join(documents, "---\n")), objects
}

func (o drawn) header() string {
	text := fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: %s\n", o.apiVersion, o.kind, o.name)
	if o.namespace != "" {
		text += "  namespace: " + o.namespace + "\n"
	}
	return text
}

// kustomization writes one in dir, and returns the objects that it has in the end.
func (d *drawing) kustomization(dir, kind string, depth int, objects []drawn) []drawn {
	text := ""
	if kind == "Component" || d.chance(20) {
		text = "kind: " + kind + "\n"
	}
	var entries []string
	for range d.IntN(2) + min(1, len(kind)-len("Component")) {
		if depth < 3 && d.chance(55-15*depth) {
			base := d.base(depth)
			entries = append(entries, "../"+base.dir)
			objects = append(objects, base.objects...)
		} else {
			file, added := d.resources(dir, objects)
			entries = append(entries, file)
			objects = append(objects, added...)
		}
	}
	text += d.pick("resources", "resources", "Resources") + ": [" + strings.Join(entries, ", ") + "]\n"
	for _, generator := range []string{"configMapGenerator", "secretGenerator"} {
		if d.chance(25) {
			entry, added := d.generator(dir, generator, objects)
			text += generator + ":\n" + entry
			objects = append(objects, added...)
		}
	}
	if depth < 3 && d.chance(15) {
		component := d.fresh("c")
		objects = d.kustomization(component, "Component", depth+1, objects)
		text += "components: [../" + component + "]\n"
	}
	for _, field := range fields {
		if d.chance(field.percent) {
			text += field.draw(d, dir, objects[d.IntN(len(objects))])
		}
	}
	d.files[dir+"/kustomization.yaml"] = text
	return objects
}

// base returns a new one, or else an earlier one under other names.
func (d *drawing) base(depth int) drawnBase {
	base := drawnBase{dir: d.fresh("b")}
	if len(d.bases) > 0 && d.chance(30) {
		shared := d.bases[d.IntN(len(d.bases))]
		base.objects = shared.objects
		d.files[base.dir+"/kustomization.yaml"] = d.fill("resources: [../" + shared.dir + "]\n«namePrefix: z-¦nameSuffix: -z»\n?namespace: three\n")
		return base
	}
	base.objects = d.kustomization(base.dir, "Kustomization", depth+1, nil)
	d.bases = append(d.bases, base)
	return base
}

func (d *drawing) generator(dir, field string, objects []drawn) (entry string, added []drawn) {
	o := drawn{shape: &shapes[0], name: d.value("<name>")}
	if field == "secretGenerator" {
		o.shape = &shapes[1]
	}
	entry = "- name: " + o.name + "\n"
	added = []drawn{o}
	for _, other := range objects {
		if other.kind == o.kind && (other.name == o.name || d.chance(50)) {
			entry = fmt.Sprintf("- name: %s\n  namespace: '%s'\n  behavior: «merge¦merge¦replace»\n", other.name, other.namespace)
			added = nil
		}
	}
	data := d.pick("text\n", "<&>", "", "\xff\x00binary", strings.Repeat("long ", 10+d.IntN(3)), "a\r\nb\r\n", "80")
	env := d.pick("E=1\n# no\n\n  F='x'\n", "E\r\nF= a=b\r\n", "=x\nE=$(V)")
	entry += "  literals: [«app=one¦app=\"1\"¦app=true¦'app=\"x\"'¦app=», «tier=$(V)¦tier=a=b»]\n" +
		"  ?files: [«data=¦»" + d.file(dir, data) + "]\n" +
		"  ?«envs: [" + d.file(dir, env) + "]¦env: " + d.file(dir, env) + "»\n" +
		"  ?options:\n    ?disableNameSuffixHash: true\n    ?immutable: true\n    ?labels: {<key>: <string>}\n    ?annotations: {<key>: <string>}\n"
	if field == "secretGenerator" {
		entry += "  ?type: a/b\n"
	}
	return d.fill(entry), added
}

func (d *drawing) target(o drawn) string {
	return d.fill("{«kind: " + o.kind + ", name: " + o.name + "¦kind: " + o.kind + "¦kind: " + o.kind + ", name: '«.*¦a|b¦x-.»'¦kind: " +
		o.kind + ", «labelSelector: «app¦app=one¦'!tier'»¦annotationSelector: app!=two¦namespace: <ns>¦version: v1¦group: apps»»}")
}

// patch returns an entry's path, or its text.
func (d *drawing) patch(dir, text string) string {
	if d.chance(50) {
		return "- path: " + d.file(dir, text) + "\n"
	}
	return "- patch: " + d.pick("|", "|-") + "\n" + indented(text, "    ")
}

func (d *drawing) mergePatch(o drawn) string {
	if d.chance(6) {
		return o.header() + "$patch: delete\n"
	}
	return o.header() + d.fill(metadataPatch+o.patch)
}

func (d *drawing) operations(o drawn) (text string) {
	for range 1 + d.IntN(2) {
		path := "/" + strings.ReplaceAll(d.pick(o.paths...), ".", "/")
		text += d.fill(d.pick(
			"- op: «add¦replace»\n  path: "+path+"\n  value: «<text>¦<number>»\n",
			"- op: «add¦replace»\n  path: "+path+"\n  value: «<text>¦<number>»\n",
			"- {op: «copy¦copy¦move», from: "+path+", path: /extra}\n",
			"- {op: test, path: /kind, value: "+o.kind+"}\n- {op: add, path: /extra, value: [a]}\n- {op: add, path: /extra/«-¦0¦-1¦1», value: {b: 1}}\n",
			"- {op: «add, value: <string>¦add, value: 5», path: /metadata/annotations/a~1b}\n",
			"- {op: «add, value: {app: b}¦add, value: {}¦add, value: null», path: /metadata/«annotations¦labels»}\n",
			"- {op: «replace, value: <name>, path: /metadata/name¦add, value: <ns>, path: /metadata/namespace¦remove, path: "+path+"»}\n",
		))
	}
	return text
}

func (d *drawing) replacement(o drawn) string {
	path := func() string { return d.pick(o.paths...) }
	text := "source:\n  kind: " + o.kind + "\n  name: " + o.name + "\n  ?fieldPath: «" + path() + "¦kind¦" + path() + "¦" + o.tree + "»\n" +
		"  !options: {delimiter: «/¦o», index: «0¦0¦1»}\n"
	if d.chance(25) {
		text = "sourceValue: «<string>¦'7'»\n"
	}
	text += "targets:\n- select: " + strings.TrimSpace(d.target(o)) + "\n  !reject: [{«name: b¦labelSelector: tier¦name: a, labelSelector: app»}]\n"
	if d.chance(50) {
		return d.fill(text + "  fieldPaths: ['«" + path() + "¦" + d.pick(o.patterns...) + "»']\n  ?options: {delimiter: «/¦':'», index: «-1¦0¦9»}\n")
	}
	return d.fill(text + "  fieldPaths: ['«metadata.labels.app¦metadata.annotations.[a.b/c]¦extra.[name=a].value¦more.0.a¦made¦" +
		d.pick(o.patterns...) + "»']\n  options: {create: true}\n")
}

func (d *drawing) transformer(dir string, o drawn) string {
	switch d.IntN(12) {
	case 0:
		return "kind: PatchTransformer\n" + d.patch(dir, d.mergePatch(o))[2:]
	case 1:
		return "kind: PatchJson6902Transformer\ntarget: {name: " + o.name + ", kind: " + o.kind + "}\njsonOp: |\n" + indented(d.operations(o), "  ")
	case 2:
		return "kind: PatchStrategicMergeTransformer\npaths: [" + d.file(dir, d.mergePatch(o)) + "]\n"
	case 3:
		return "kind: ReplacementTransformer\nreplacements: [{path: " + d.file(dir, d.replacement(o)) + "}]\n"
	case 4:
		return "kind: ReplicaCountTransformer\nreplica: {name: " + o.name + ", count: 2}\nfieldSpecs: [{path: spec/replicas, create: true}]\n"
	}
	return d.fill(d.pick(transformers...))
}

// fields are those of a kustomization that transform. Each is given an object to aim at.
var fields = []struct {
	percent int
	draw    func(d *drawing, dir string, o drawn) string
}{
	{25, plain("namespace: <ns>\n")},
	{20, plain("namePrefix: «x-¦y-»\n")},
	{12, plain("nameSuffix: «-s¦-t»\n")},
	{18, plain("commonLabels: {<key>: <string>}\n")},
	{15, plain("commonAnnotations: {<key>: <string>, other: <string>}\n")},
	{18, plain("labels:\n- pairs: {<key>: <string>}\n  ?«includeSelectors¦includeTemplates¦includeVolumeClaimTemplates»: true\n" +
		"  !fields: [{path: «extra/labels¦spec/selector», create: «true¦false», kind: Thing}]\n")},
	{8, plain("generatorOptions:\n  ?labels: {<key>: <string>}\n  ?annotations: {<key>: <string>}\n  ?disableNameSuffixHash: true\n")},
	{20, plain("«images¦images¦imageTags»:\n- name: «web¦web¦host:5000/web¦r.io/db¦w.*»\n  ?newName: «other¦r.io/db»\n" +
		"  ?«newTag: '2.0'¦tagSuffix: -x»\n  ?digest: sha256:cd\n")},
	{15, func(d *drawing, _ string, o drawn) string {
		if o.apiVersion != "apps/v1" {
			return ""
		}
		return d.fill("replicas: [{name: " + o.name + ", count: «0¦3¦1000000»}]\n")
	}},
	{45, func(d *drawing, dir string, o drawn) (text string) {
		for range 1 + d.IntN(2) {
			switch d.IntN(5) {
			case 0:
				text += d.patch(dir, d.mergePatch(o))
			case 1, 2:
				renamed := o
				renamed.name = d.pick(o.name, "renamed")
				text += d.patch(dir, d.mergePatch(renamed)) + "  target: " + d.target(o) + "\n"
				text += d.fill("  !options: {allowNameChange: «true¦false», allowKindChange: «true¦false»}\n")
			default:
				text += d.patch(dir, d.operations(o)) + "  target: " + d.target(o) + "\n"
			}
		}
		return "patches:\n" + text
	}},
	{10, func(d *drawing, dir string, o drawn) string {
		if d.chance(30) {
			return "patchesStrategicMerge:\n- |-\n" + indented(d.mergePatch(o), "  ")
		}
		return "patchesStrategicMerge: [" + d.file(dir, d.mergePatch(o)) + "]\n"
	}},
	{8, func(d *drawing, dir string, o drawn) string {
		return "patchesJson6902:\n" + d.patch(dir, d.operations(o)) + "  target: {kind: " + o.kind + ", name: " + o.name + "}\n"
	}},
	{18, func(d *drawing, dir string, o drawn) string {
		if d.chance(30) {
			return "replacements: [{path: " + d.file(dir, d.replacement(o)) + "}]\n"
		}
		return "replacements:\n- " + indented(d.replacement(o), "  ")[2:]
	}},
	{8, func(d *drawing, _ string, o drawn) string {
		return d.fill("vars:\n- name: «V¦W»\n  «objref¦objRef»: {apiVersion: " + o.apiVersion + ", kind: " + o.kind + ", name: " + o.name + "}\n" +
			"  ?fieldref: {fieldpath: '" + strings.ReplaceAll(d.pick(o.paths...), ".0", d.pick(".0", "[0]")) + "'}\n")
	}},
	{15, func(d *drawing, dir string, o drawn) string {
		config := "apiVersion: builtin\nmetadata: {name: t, namespace: two}\n" + d.transformer(dir, o)
		if d.chance(40) {
			return "transformers:\n- |-\n" + indented(config, "  ")
		}
		return "transformers: [" + d.file(dir, config) + "]\n"
	}},
	{10, func(d *drawing, dir string, _ drawn) string {
		return "configurations: [" + d.file(dir, d.fill(configuration)) + "]\n"
	}},
}

func plain(template string) func(*drawing, string, drawn) string {
	return func(d *drawing, _ string, _ drawn) string { return d.fill(template) }
}
