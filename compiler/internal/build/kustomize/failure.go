package kustomize

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/kustomize/worker"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// reportFailure turns kustomize's error into a diagnostic, at the part of a
// kustomization that it is most likely about.
func (b *build) reportFailure(err error, diags *model.Diagnostics) {
	message := err.Error()
	// Each included kustomization adds its folder, the innermost last.
	k := b.top
	last := -1
	for _, inner := range b.all {
		if i := strings.LastIndex(message, "of path '"+worker.Path(inner.dir)+"'"); i > last {
			k = inner
			last = i
		}
	}
	if last >= 0 {
		_, message, _ = strings.Cut(message[last:], "': ")
	}
	at := k.blame(message)
	// A file that fails is tried as a folder, and then that error comes last.
	if match := failedAsFile().FindStringSubmatch(message); match != nil {
		message = match[1]
	}
	message = strings.ReplaceAll(message, worker.Path(".")+string(filepath.Separator), "")
	var diag *model.Diagnostic
	switch described := b.top.describe(message); {
	case strings.Contains(message, "number of previous names"): // kustomize joins those with commas
		diag = diags.Errorf(cmp.Or(b.findComma(), at), "invalid-name",
			"kustomize cannot handle a comma in a name, namespace or kind")
	default:
		diag = diags.Errorf(at, "kustomize", "%s", described)
	}
	switch {
	case strings.Contains(message, "unsupported type: map["):
		diag.Hintf("kustomize takes only strings as keys: put a key such as 9000 in quotes")
	case strings.Contains(message, "unable to parse SM or JSON patch"):
		diag.Hintf("a patch is an object with a kind and a metadata.name, or a list of operations; " +
			"within [brackets] that must be strict JSON")
	}
	if k != b.top {
		diag.See(b.top.root.Pos, "while building this kustomization")
	}
}

// findComma returns the place of a name, namespace or kind that has a comma.
func (b *build) findComma() model.Pos {
	var names []*model.Value
	for _, doc := range b.resourceDocuments() {
		names = append(names, texts(doc.Root, "kind", "metadata.name", "metadata.namespace")...)
	}
	for _, k := range b.all {
		names = append(names, texts(k.root, "namespace", "namePrefix", "nameSuffix")...)
	}
	for _, v := range names {
		if strings.Contains(v.Text, ",") {
			return v.Pos
		}
	}
	return model.Pos{}
}

// blame returns the place in k that a message names.
func (k *kustomization) blame(message string) model.Pos {
	at := k.root.Pos
	last := -1
	consider := func(clue string, pos model.Pos) {
		if i := strings.LastIndex(message, clue); i > last {
			at = pos
			last = i
		}
	}
	for _, v := range k.mentions {
		consider("'"+v.Text+"'", v.Pos)
		consider(`"`+v.Text+`"`, v.Pos)
	}
	for _, entry := range k.generated {
		consider(" "+text(entry, "name")+" illegally repeats", entry.Pos)
		if literals := texts(entry, "literals"); len(literals) > 0 {
			consider("literal sources ["+literals[0].Text, literals[0].Pos)
		}
	}
	for _, patch := range k.patches {
		if name := text(patch, "metadata.name"); name != "" && strings.Contains(message, text(patch, "kind")+".") {
			consider("/"+name+".", patch.Pos)
		}
		for _, pointer := range texts(patch, "path") {
			consider(pointer.Text, pointer.Pos)
		}
	}
	for _, key := range []string{"apiVersion", "kind"} {
		for _, v := range texts(k.root, key) {
			consider(key+" should be", v.Pos)
			consider(key+" for ", v.Pos)
		}
	}
	return at
}

var (
	failedAsFile = pattern(`(?s).*accumulation err='(.*)': must build at directory: .*: file is not directory`)
	// kustomize quotes whole objects, patches and configurations: in backticks, as
	// JSON or Go values, or as the numbers of their bytes.
	quotation = pattern("(?s)`.*`|\\{\".*\\}|&?(map|[\\w.]*\\w)\\[.*\\]|" +
		"\\{\\{?[a-z0-9].*\\}|\\[[\\d ]+\\]|\\[patch: \".*\"\\]")
	// These name only kustomize's own steps.
	clutter = pattern(`(?s)(accumulating (resources|components)|accumulateDirectory|loading generator plugins): "?|` +
		`accumulation err='.*': |: no matches for Id .*`)
)

const maxMessage = 500

// describe returns one of kustomize's messages as a line without secret values.
// What it quotes is cut out, and then any word that a secret has in it.
func (k *kustomization) describe(message string) string {
	var secrets []string
	for _, inner := range k.closure() {
		secrets = append(secrets, inner.secrets...)
		for _, root := range inner.read {
			secrets = append(secrets, secret.In(root)...)
		}
	}
	message = clutter().ReplaceAllString(message, "")
	message = quotation().ReplaceAllString(message, "(...)")
	message = strings.NewReplacer(`\n`, " ", `\t`, " ", `\r`, " ", `\"`, `"`, `\\`, " ").Replace(message)
	message = secret.Redactor{Known: secrets}.Message(message)
	message = strings.Join(strings.Fields(message), " ")
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "..."
	}
	return message
}
