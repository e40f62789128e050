package helm

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The templates that are parsed once must give each release what Helm's engine does.
func TestParsedIsTheEngine(t *testing.T) {
	var sent Chart
	for name, text := range map[string]string{
		"Chart.yaml": `{apiVersion: v2, name: top, version: 1.0.0, dependencies: [
			{name: sub, version: 1.0.0, alias: one, condition: one.used}, {name: sub, version: 1.0.0, alias: two}]}`,
		"values.yaml":            `{text: '{{ define "late" }}in tpl{{ end }}{{ include "late" . }} {{ .Release.Name }}', list: [1]}`,
		"file.txt":               "a file",
		"templates/_helpers.tpl": `{{ define "who" }}top{{ end }}`,
		"templates/a.yaml":       `{{ .Values.seen }} {{ .Values.none }} {{ include (print .Template.BasePath "/b.yaml") . }}`,
		"templates/b.yaml": `{{ $_ := set .Values "seen" (print .Values.seen "b") }}{{ tpl .Values.text . }} {{ .Template.Name }}
			{{ .Files.Get "file.txt" }} {{ keys .Subcharts }} {{ randAlpha 3 }} {{ lookup "v1" "Pod" "" .Release.Name }}
			{{ if .Values.fails }}{{ fail "as asked" }}{{ end }}`,
		"charts/sub/Chart.yaml":       "{apiVersion: v2, name: sub, version: 1.0.0}",
		"charts/sub/templates/a.yaml": `{{ define "who" }}sub{{ end }}{{ include "who" . }} {{ .Chart.Name }} {{ .Values }}`,
	} {
		sent.Files = append(sent.Files, File{Name: name, Data: []byte(text)})
	}
	l := load(&sent)
	defer l.close()
	for i, values := range []string{`{}`, `{"one": {"used": false}}`, `{"fails": true}`, `{"two": {"a": 1}}`, `{}`, `{}`} {
		job := &Job{Name: fmt.Sprint("r", i), KubeVersion: "v1.34.0", Values: []Values{{JSON: []byte(values)}}, Take: Take(i / 5)}
		var want, got Result
		wantErr := l.render(job, false, &want)
		gotErr := l.render(job, true, &got)
		if fails := i == 2; fails != (wantErr != nil) || fails != (gotErr != nil) {
			t.Fatalf("with %s the engine says %v, and we %v", values, wantErr, gotErr)
		}
		if diff := cmp.Diff(want, got); diff != "" && wantErr == nil {
			t.Errorf("with %s (-engine +parsed):\n%s", values, diff)
		}
	}
}
