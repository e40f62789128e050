package argocd

import (
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"
)

// Argo CD runs each string of the set as a Go template, with Sprig's functions.
func TestTemplates(t *testing.T) {
	var text strings.Builder
	if err := Write(&text, Options{URL: "https://example.com/fleet", Branch: "rendered", Project: "shop"}); err != nil {
		t.Fatal(err)
	}
	var set struct {
		Spec struct {
			TemplatePatch string
			Template      struct {
				Metadata struct{ Name string }
				Spec     struct{ Project string }
			}
		}
	}
	if err := yaml.Unmarshal([]byte(text.String()), &set); err != nil {
		t.Fatal(err)
	}
	all := set.Spec.Template.Metadata.Name + " " + set.Spec.Template.Spec.Project + " " + set.Spec.TemplatePatch
	parsed := template.Must(template.New("").Funcs(sprig.TxtFuncMap()).Option("missingkey=error").Parse(all))

	for parameters, want := range map[string]string{
		`{path: {path: clusters/paris/_flux}, unit: web, spec: {}}`: `fleet-units-paris.web shop {"spec":{}}`,

		`{path: {path: clusters/paris/_flux}, unit: db, spec: {project: data, syncPolicy: {automated: null}}}`: `fleet-units-paris.db data ` +
			`{"spec":{"project":"data","syncPolicy":{"automated":null}}}`,

		`{path: {path: clusters/production-eu-west-1-payments-primary-one/_flux}, unit: cert-manager, spec: {}}`: `` +
			`fleet-units-production-eu-west-1-payments-primary-one-aa2592ea shop {"spec":{}}`,
	} {
		var values map[string]any
		var got strings.Builder
		if err := yaml.Unmarshal([]byte(parameters), &values); err != nil {
			t.Fatal(err)
		}
		if err := parsed.Execute(&got, values); err != nil || got.String() != want {
			t.Errorf("%s gives %s, %v; want %s", parameters, &got, err, want)
		}
	}
}
