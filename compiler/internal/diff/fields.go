package diff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// An edit is a change to one field, in a form that can be a map's key.
type edit struct {
	field         string
	op            model.ChangeOp
	before, after string
	lines         string // a line diff, in place of before and after
	secret        bool
	text          bool // before and after are both strings
}

// Fields returns the edits between two objects, with secrets hidden.
func Fields(before, after *model.Value) (changes []model.FieldChange) {
	for _, e := range hider(nil).compare(before, after) {
		changes = append(changes, e.fieldChange())
	}
	return changes
}

func (e edit) fieldChange() model.FieldChange {
	return model.FieldChange{
		Field:  e.field,
		Op:     e.op,
		Before: e.before,
		After:  e.after,
		Lines:  splitLines(e.lines),
		Secret: e.secret,
	}
}

// compare returns the edits between two objects.
func (h hider) compare(before, after *model.Value) []edit {
	w := walker{hider: h}
	w.walk("", side{root: before, value: before}, side{root: after, value: after})
	return w.edits
}

// A walker collects edits. Unlike a JSON patch, it follows list items by their names.
type walker struct {
	hider
	edits []edit
}

func (w *walker) walk(field string, a, b side) {
	bothMaps := a.value.Is(model.Map) && b.value.Is(model.Map)
	comesOrGoes := a.value == nil || b.value == nil
	switch {
	case a.value.Equal(b.value):
	case isSOPSRecord(a.root, a.path) || isSOPSRecord(b.root, b.path):
		w.edits = append(w.edits, w.newEdit(field, a, b))
	case bothMaps, comesOrGoes && isLabels(field, a.value, b.value):
		w.fields(field, a, b)
	case a.value.Is(model.List) && b.value.Is(model.List):
		olds, oldNamed := names(a.value)
		news, newNamed := names(b.value)
		if oldNamed && newNamed {
			w.namedItems(field, a, b, olds, news)
		} else {
			w.numberedItems(field, a, b)
		}
	default:
		w.edits = append(w.edits, w.newEdit(field, a, b))
	}
}

func (w *walker) fields(field string, a, b side) {
	for _, f := range a.value.AsMap() {
		if !f.Value.Equal(b.value.Get(f.Key)) {
			w.walk(member(field, f.Key), a.child(f.Key), b.child(f.Key))
		}
	}
	for _, f := range b.value.AsMap() {
		if a.value.Get(f.Key) == nil {
			w.walk(member(field, f.Key), side{}, b.child(f.Key))
		}
	}
}

// isLabels picks the maps whose first entry is the same story as one more entry.
func isLabels(field string, a, b *model.Value) bool {
	named := strings.HasSuffix(field, ".labels") || strings.HasSuffix(field, ".annotations")
	return named && len(a.AsMap())+len(b.AsMap()) > 0
}

// itemNames are the names of a list's items, and the place of each.
type itemNames struct {
	inOrder []string
	places  map[string]int
}

func (n itemNames) String() string { return "[" + strings.Join(n.inOrder, ", ") + "]" }

// names returns the items' names, and whether each has one of its own that may be shown.
func names(list *model.Value) (itemNames, bool) {
	n := itemNames{places: make(map[string]int, len(list.Items))}
	for i, item := range list.Items {
		name := item.Get("name")
		_, repeated := n.places[name.AsString()]
		if repeated || name.AsString() == "" || (secret.Redactor{}).Value(name) != name {
			return n, false
		}
		n.inOrder = append(n.inOrder, name.Text)
		n.places[name.Text] = i
	}
	return n, true
}

func (w *walker) namedItems(field string, a, b side, olds, news itemNames) {
	var places []int // in b, of the items that stay
	for i, name := range olds.inOrder {
		var other side
		if j, stays := news.places[name]; stays {
			other = b.child(strconv.Itoa(j))
			places = append(places, j)
		}
		w.walk(item(field, name), a.child(strconv.Itoa(i)), other)
	}
	for j, name := range news.inOrder {
		if _, stays := olds.places[name]; !stays {
			w.walk(item(field, name), side{}, b.child(strconv.Itoa(j)))
		}
	}
	// Order matters to init containers and to variables that refer to others.
	if !slices.IsSorted(places) {
		e := edit{field: field, op: model.FieldReordered, before: olds.String(), after: news.String()}
		w.edits = append(w.edits, e)
	}
}

// numberedItems compares by place. Where items come or go, places mislead, and a
// line diff of the whole list is easier to read.
func (w *walker) numberedItems(field string, a, b side) {
	if len(a.value.Items) != len(b.value.Items) {
		w.edits = append(w.edits, w.newEdit(field, a, b))
		return
	}
	for i := range a.value.Items {
		place := strconv.Itoa(i)
		w.walk(field+"["+place+"]", a.child(place), b.child(place))
	}
}

func member(field, key string) string {
	switch {
	case !plain(key, "-_"):
		return field + "[" + strconv.Quote(key) + "]"
	case field == "":
		return key
	default:
		return field + "." + key
	}
}

func item(field, name string) string {
	if _, err := strconv.Atoi(name); err == nil || !plain(name, "-_./") {
		name = strconv.Quote(name)
	}
	return field + "[" + name + "]"
}

func plain(text, punctuation string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		isWordRune := r <= '~' && isWordByte(byte(r))
		return !isWordRune && !strings.ContainsRune(punctuation, r)
	})
}

func (h hider) newEdit(field string, before, after side) edit {
	e := edit{field: field, op: model.FieldChanged}
	if before.value == nil {
		e.op = model.FieldAdded
	} else if after.value == nil {
		e.op = model.FieldRemoved
	}
	a := h.redact(before)
	b := h.redact(after)
	secretsDiffer := e.op == model.FieldChanged && !slices.Equal(a.secrets, b.secrets)
	switch {
	case a.whole || b.whole || a.value.Equal(b.value):
		e.secret = true
	case isBlock(a.value) || isBlock(b.value):
		e.lines = lineDiff(blockText(a.value), blockText(b.value))
		e.secret = secretsDiffer && !strings.Contains(changedLines(e.lines), mask)
	default:
		e.before = spell(a.value)
		e.after = spell(b.value)
		e.text = a.value.Is(model.String) && b.value.Is(model.String)
		e.secret = secretsDiffer
	}
	return e
}

// changedLines returns a line diff without its context.
func changedLines(lines string) string {
	isContext := func(line string) bool { return line[0] != '+' && line[0] != '-' }
	return strings.Join(slices.DeleteFunc(splitLines(lines), isContext), "\n")
}

func isBlock(v *model.Value) bool {
	return len(v.AsMap())+len(v.AsList()) > 0 || strings.Contains(v.AsString(), "\n")
}

func spell(v *model.Value) string {
	if v == nil {
		return ""
	}
	return strings.TrimSuffix(string(yaml.Append(nil, v)), "\n")
}

func blockText(v *model.Value) string {
	if v == nil || v.Is(model.String) {
		return v.AsString()
	}
	return spell(v) + "\n"
}

// lineDiff returns the lines that differ, with one of context on each side.
func lineDiff(before, after string) string {
	const unended = " (no line feed at the end)"
	// A missing last line feed is worth a remark only where that is what changes.
	ended := strings.HasSuffix(before, "\n")
	bothPresent := before != "" && after != ""
	if bothPresent && ended != strings.HasSuffix(after, "\n") {
		if ended {
			after += unended
		} else {
			before += unended
		}
	}
	before = endLine(before)
	after = endLine(after)
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), 1) // its own edits always fit
	signs := map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}
	var b strings.Builder
	for i, hunk := range unified.Hunks {
		if i > 0 {
			b.WriteString("@@\n")
		}
		for _, line := range hunk.Lines {
			b.WriteString(signs[line.Kind] + line.Content)
		}
	}
	return b.String()
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
