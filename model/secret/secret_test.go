package secret

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/model"
)

func valueOfYAML(t *testing.T, text string) *model.Value {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return valueOfJSON(data)
}

func valueOfJSON(data json.RawMessage) *model.Value {
	var fields map[string]json.RawMessage
	var items []json.RawMessage
	var text string
	switch {
	case string(data) == "null":
		return &model.Value{}
	case json.Unmarshal(data, &fields) == nil:
		v := model.NewMap()
		for key, field := range fields {
			v = v.With(valueOfJSON(field), key)
		}
		return v
	case json.Unmarshal(data, &items) == nil:
		v := model.NewList()
		for _, item := range items {
			v.Items = append(v.Items, valueOfJSON(item))
		}
		return v
	case json.Unmarshal(data, &text) == nil:
		return model.NewString(text)
	case data[0] == 't' || data[0] == 'f':
		return model.NewBool(data[0] == 't')
	default:
		return &model.Value{Type: model.Number, Text: string(data)}
	}
}

// In each of these, HIDE is secret and SHOW is not.
var secretCases = []string{
	"{kind: Secret, type: SHOW, metadata: {name: SHOW, labels: {a: SHOW}, annotations: {a: HIDE}}, data: {a: HIDE}}",
	"spec: {objects: [{kind: Secret, metadata: {name: SHOW}, data: {a: HIDE}}], ref: {kind: Secret, name: SHOW}}",
	"{kind: SecretList, items: [{metadata: {name: SHOW}, data: {a: HIDE}}]}",
	"values: {auth: {username: SHOW, password: HIDE, existingSecret: SHOW}}",
	"values: {adminPassword: HIDE, passwordFile: SHOW}",
	"{PGPASSWORD: HIDE, DB_PASS: HIDE, apiToken: HIDE, tokenTTL: SHOW, client-secret: HIDE}",
	"{APIKey: HIDE, STRIPE_KEY: HIDE, API_KEY_PROD: HIDE, topologyKey: SHOW, userPasswordKey: SHOW, key: SHOW}",
	"{connectionString: HIDE, sentryDSN: HIDE, password2: HIDE}",
	"credentials:\n  db:\n    admin: HIDE\n    host: SHOW\n",
	"passwords:\n- HIDE\n",
	"password:\n  value: HIDE\n",
	"password: |\n  HIDE\nuser: SHOW\n",
	"env:\n- name: DB_PASSWORD\n  value: HIDE\n- name: DB_HOST\n  value: SHOW\n",
	"env:\n- value: HIDE\n  name: DB_PASSWORD\n",
	"patch: [{op: add, path: /spec/values/auth/password, value: HIDE}]",
	"patch: [{op: add, path: data/a, value: HIDE}]",
	"license:\n  key: HIDE\n",
	"args: [--user=SHOW, --db-password=HIDE]",
	"args: [--user, SHOW, --token, HIDE]",
	"args:\n- --token\n- HIDE\n",
	"command: run --user SHOW --password HIDE",
	"url: postgres://SHOW:HIDE@SHOW/db",
	"text: |\n  SHOW\n  -----BEGIN PRIVATE KEY-----\n  HIDE\n  -----END PRIVATE KEY-----\n  SHOW\n",
	"text: LS0tLS1CRUdJTiBHIDE",
	"text: |\n  user=SHOW\n  db.password = HIDE\n  port=SHOW\n",
	"text: |\n  db:\n    password: >\n      HIDE\n    user: SHOW\n",
	"text: |\n  env:\n  - name: TOKEN\n    value: HIDE\n  - name: A\n    value: SHOW\n",
	`text: '{"password":"HIDE","user":"SHOW"}'`,
	"text: |\n  kind: Secret\n  data: {a: HIDE}\n",
	"a: ENC[AES256_GCM,data:HIDE]",
	"args: [-v, SHOW, -password, HIDE, -u, 'me:HIDE']",
	"command: [redis-cli, -h, SHOW, -p, SHOW, -a, HIDE]",
	"command: [mysql, -h, SHOW, -pHIDE]",
	"SLACK_WEBHOOK_URL: https://chat/HIDE",
	"binaryData: {store.p12: HIDE, logo.png: SHOW}",
}

// None of these has a secret.
var publicCases = []string{
	"image: ghcr.io/external-secrets/external-secrets:v0.9",
	"automountServiceAccountToken: false",
	"volumes:\n- name: tls\n  secret:\n    secretName: tls\n    defaultMode: 256\n    items:\n    - key: a\n      path: b\n",
	"volumes:\n- name: tls\n  secret: {secretName: tls}\n",
	"imagePullSecrets:\n- name: registry\n",
	"env:\n- name: PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password\n- name: A\n  value: b\n",
	"tolerations:\n- key: gpu\n  value: large\n",
	"sealed-secrets:\n  fullnameOverride: a\n",
	"auth:\n  enabled: true\n  database: shop\n",
	"rules:\n- resources: [secrets]\n  verbs: [get]\n",
	"url: https://example.com:8443/a@b",
	"annotations:\n  nginx.ingress.kubernetes.io/auth-secret: users\n  cert-manager.io/inject-ca-from-secret: a/b\n",
	"tlsSecret: web-tls",
	"env:\n- name: GOOGLE_APPLICATION_CREDENTIALS\n  value: /var/secrets/key.json\n",
	"args: [--token, $(TOKEN), -p, '8080', -u, '1000:1000']",
}

func TestRedactorHidesSecretsAndNothingElse(t *testing.T) {
	for _, text := range secretCases {
		shown := Redactor{}.Value(valueOfYAML(t, text)).String()
		if strings.Contains(shown, "HIDE") || strings.Count(shown, "SHOW") != strings.Count(text, "SHOW") {
			t.Errorf("%q is shown as %s", text, shown)
		}
	}
	for _, text := range publicCases {
		root := valueOfYAML(t, text)
		if shown := (Redactor{}).Value(root); shown != root {
			t.Errorf("%q is shown as %s", text, shown)
		}
	}
}

func TestArgsFollowTheirCommand(t *testing.T) {
	for command, want := range map[string]string{"/bin/mongosh": `["-p","(secret)"]`, "mkdir": `["-p","x"]`} {
		container := valueOfYAML(t, "{args: [-p, x], command: ["+command+"]}")
		if got := (Redactor{}).Value(container, "args").String(); got != want {
			t.Errorf("the arguments of %s are shown as %s, want %s", command, got, want)
		}
	}
}

func TestSourceLinesAgreeWithTheRedactor(t *testing.T) {
	for _, text := range secretCases {
		if lines := ShownLines(&model.File{Text: []byte(text)}); strings.Join(lines, "") != "" {
			t.Errorf("%q is shown as %q", text, lines)
		}
	}
	for _, text := range publicCases {
		if lines := ShownLines(&model.File{Text: []byte(text)}); strings.Join(lines, "\n") != strings.TrimSpace(text) {
			t.Errorf("%q is shown as %q", text, lines)
		}
	}
}

func TestRedactorJudgesAValueByItsPath(t *testing.T) {
	root := valueOfYAML(t, "env: [{name: A, value: a}, {name: TOKEN, value: 12}]")
	for path, want := range map[string]string{
		"env/0/value": `"a"`,
		"env/1/value": `"(secret)"`,
		"env/1":       `{"name":"TOKEN","value":"(secret)"}`,
		"env/2/value": "null",
	} {
		if got := (Redactor{}).Value(root, strings.Split(path, "/")...).String(); got != want {
			t.Errorf("%s is shown as %s, want %s", path, got, want)
		}
	}
}

func TestKnownSecretsAreHiddenWhereTheyTurnUp(t *testing.T) {
	r := Redactor{Known: In(valueOfYAML(t, "{DB_PASSWORD: hunter-22, REGION: europe}"))}
	got := []string{
		r.Value(valueOfYAML(t, "{a: x-hunter-22, b: europe, c: eC1odW50ZXItMjI=, d: hunter%2D22}")).String(),
		r.Message(`cannot use "a\nhunter" or aHVudGVyLTIy in europe, at https://me:pw@host`),
	}
	want := []string{
		`{"a":"(secret)","b":"europe","c":"(secret)","d":"(secret)"}`,
		`cannot use "a\n***" or *** in europe, at https://me:***@host`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSourceLineShowsNoSecret(t *testing.T) {
	for _, tt := range []struct {
		path, text string
		shown      bool
	}{
		{"a.yaml", "kind: Secret\n---\nkind: ConfigMap\nHERE\n---\nkind: Secret\n", true},
		{"a.yaml", "kind: PropagationPolicy\nHERE\nspec: [{kind: Secret}]\n", true},
		{"a.yaml", "kind: OverridePolicy\nHERE\nspec: [{kind: ConfigMap}, {path: /data/a, value: b}]\n", true},
		{"a.yaml", "data:\nHERE\nkind: Secret\n", false},
		{"a.yaml", "kind: Secert\ndata:\nHERE\n", false},
		{"a.json", `{"items": [{"kind": "Secret",` + "\nHERE", false},
		{"a.yaml", "kind: OverridePolicy\nHERE\nspec: [{path: data/a}]\n", false},
		{"a.yaml", "secretGenerator:\nHERE\n", false},
		{"a.yaml", "kind: Secret\n-----BEGIN KEY-----\nHERE\n", false},
		{"a.yaml", "kind: Secret\n---\nHERE\n", false},
		{"a.yaml", "db:\n  password:hunter2\nHERE\n", false},
		{"values-secret.yaml", "HERE\n", false},
		{"db.env", "HERE\n", false},
		{"values.yaml", "HERE\n", true},
	} {
		line := 1 + strings.Count(tt.text[:strings.Index(tt.text, "HERE")], "\n")
		file := &model.File{Path: tt.path, Text: []byte(tt.text)}
		if got := ShownLines(file)[line-1]; (got == "HERE") != tt.shown {
			t.Errorf("in %q the line is shown as %q", tt.text, got)
		}
	}
}

func BenchmarkShownLines(b *testing.B) {
	for _, lines := range []int{1000, 10_000} {
		file := &model.File{Text: []byte(strings.Repeat("  name: web\n  image: registry.example.com/web:1\n", lines/2))}
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			for b.Loop() {
				ShownLines(file)
			}
		})
	}
}
