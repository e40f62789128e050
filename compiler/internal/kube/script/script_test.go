package script

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	lua "github.com/yuin/gopher-lua"

	"github.com/fleetc/fleetc/compiler/internal/catalog"
	"github.com/fleetc/fleetc/compiler/internal/kube/kinds"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
)

var now = time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)

// firstLine is the line of the file at which a test's script starts.
const firstLine = 9

const gadget = `{apiVersion: example.com/v1, kind: Gadget, metadata: {name: g, namespace: shop}, spec: {size: 3,
  password: hunter2x, template: {spec: {nodeSelector: {a: b}, serviceAccountName: runner,
  containers: [{envFrom: [{secretRef: {name: s}}], resources: {requests: {cpu: "0.5", memory: 1024Mi}}}]}}}}`

// interpret returns a Gadget, and the interpreter that a script in a block of that style makes for it.
func interpret(t *testing.T, entry, style, script string) (kinds.Interpreter, *model.Object, *model.Diagnostics) {
	t.Helper()
	text := fmt.Sprintf(`apiVersion: config.karmada.io/v1alpha1
kind: ResourceInterpreterCustomization
metadata: {name: teach}
spec:
  target: {apiVersion: example.com/v1, kind: Gadget}
  customizations:
    %s:
      luaScript: %s
        %s
---
%s
`, entry, style, strings.ReplaceAll(script, "\n", "\n        "), gadget)
	diags := new(model.Diagnostics)
	sources := &model.Sources{}
	for _, document := range yaml.Parse(&model.File{Path: "f.yaml", Text: []byte(text)}, diags) {
		sources.Documents = append(sources.Documents, model.Document{Root: document.Root})
	}
	objects := catalog.Build(sources, diags)
	o := objects.Workloads[0]
	return Read(objects, now, diags).Of(o), o, diags
}

// evaluate returns the value of a Lua expression as JSON, or else the error.
func evaluate(t *testing.T, expression string) string {
	t.Helper()
	script := "local kube = require('kube')\nfunction ReviseReplica(o, n) o.value = " + expression + " return o end"
	it, o, diags := interpret(t, "replicaRevision", "|", script)
	value := it.Revise(o, 2, diags).Get("value").String()
	if len(*diags) > 0 {
		return strings.TrimPrefix((*diags)[0].Message, "ReviseReplica fails on Gadget shop/g: ")
	}
	return value
}

func TestLibraries(t *testing.T) {
	for expression, want := range map[string]string{
		`kube.resourceAdd()`:                        `"0"`,
		`kube.resourceAdd("500m", nil, "1.5")`:      `"2"`,
		`kube.resourceAdd("1Gi", "512Mi")`:          `"1536Mi"`,
		`(pcall(kube.resourceAdd, 1))`:              `false`,
		`kube.getResourceQuantity("1Ki")`:           `1024`,
		`kube.getResourceQuantity("250m")`:          `0.25`,
		`kube.getResourceQuantity(nil)`:             `0`,
		`(pcall(kube.getResourceQuantity, "-1"))`:   `false`,
		`kube.accuratePodRequirements({spec = {}})`: `null`,
		`kube.accuratePodRequirements(o.spec.template)`: `{"nodeClaim":{"nodeSelector":{"a":"b"}},` +
			`"resourceRequest":{"cpu":"500m","memory":"1Gi"}}`,
		`kube.getPodDependencies(o.spec.template, nil)[2]`: `{"apiVersion":"v1","kind":"ServiceAccount","name":"runner","namespace":"default"}`,

		`os.time()`:              `0`,
		`os.date("%Y-%m-%d %H")`: `"1970-01-01 00"`,
		`os.time({year = 1970, month = 1, day = 2, hour = 0})`: `86400`,
		`tostring({}) .. string.format("%s", print)`:           `"tablefunction"`,
		`(next(o.spec))`:         `"password"`,
		`dofile("/etc/passwd")`:  `dofile is disabled, as on a hub`,
		`require("io")`:          `there is no module "io"; the one to require is kube`,
		`{1, nil, 3}`:            `the result has a table at .value that is neither a list without gaps nor a map`,
		`{1, a = 2}`:             `the result has a table at .value that is neither a list without gaps nor a map`,
		`o`:                      `the result is too large, or holds itself`,
		`1/0`:                    `the result has a number that is not finite at .value`,
		`error(o.spec.password)`: `***`,
	} {
		if got := evaluate(t, expression); got != want {
			t.Errorf("%s = %s, want %s", expression, got, want)
		}
	}
	const chance = `{math.random(), math.random(1000), math.random(5, 900)}`
	if first, second := evaluate(t, chance), evaluate(t, chance); first != second {
		t.Errorf("math.random gives %s, and then %s", first, second)
	}
}

// Metering rewrites a script, and must not change what it computes.
func TestMeteringAgreesWithTheLibrary(t *testing.T) {
	for _, body := range []string{
		`return 1 .. "a" .. 2.5`,
		`local t, i = {}, 1; i, t[i] = i + 1, "x"; return t[1] .. i`,
		`local a, b = {}, {}; a[1], b[2] = "p", "q"; a[1], b[2] = b[2], a[1]; return a[1] .. b[2]`,
		`local t = {}; local function k(n) t[n] = "in"; return n + 1 end; t[k(1)] = "out"; return table.concat(t, ",")`,
		`local function two() return "a", "b" end; return #{two()} .. #{two(), two()} .. (two() .. two())`,
		`local function f(...) return select("#", ...) .. #{...} end; return f(1, 2, 3)`,
		`local t = {[1] = "a", ["b"] = "c", [1 + 1] = "d"}; return t[1] .. t.b .. t[2]`,
		`local s = ""; for w in ("a b c"):gmatch("%a") do s = s .. w:upper() end; return s`,
		`local t = {3, 1, 2}; table.sort(t); table.insert(t, 1, 0); table.remove(t); return table.concat(t)`,
		`local t = {a = {}}; t.a["x" .. 1] = 5; t["a"][2] = 6; return string.format("%03d %5.1f", t.a.x1, t.a[2])`,
	} {
		stock := lua.NewState()
		if err := stock.DoString(body); err != nil {
			t.Fatal(err)
		}
		want := fmt.Sprintf("%q", stock.Get(-1))
		if got := evaluate(t, "(function() "+body+" end)()"); got != want {
			t.Errorf("%s gives %s, want %s", body, got, want)
		}
	}
}

func TestFaultsHaveTheirLine(t *testing.T) {
	const (
		steps  = "more than 5000000 steps"
		memory = "more than 128 MiB of memory"
	)
	for _, tt := range []struct{ name, statement, says string }{
		{"a missing field", `local n = o.spec.none.n`, "attempt to index"},
		{"an error without a message", `error({})`, "it raises a table"},
		{"bad syntax", `local = 1`, "not valid Lua"},
		{"a bad concatenation", `local s = "a" .. nil`, "cannot concatenate a string and nil"},
		{"endless recursion", `local function f() return 1 + f() end f()`, "overflow"},
		{"an endless loop that catches errors", `while true do pcall(function() while true do end end) end`, steps},
		{"a doubling string", `local s = "x" while true do s = s .. s end`, memory},
		{"a doubling list", `local s = "x" while true do s = table.concat({s, s}) end`, memory},
		{"a far index", `local t = {} t[60000000] = 1`, memory},
		{"a far index in a constructor", `local t = {[60000000] = 1}`, memory},
		{"a far insertion", `table.insert({}, 60000000, 1)`, memory},
		{"endless tables", `local t while true do t = {t} end`, memory},
		{"a wide format", `string.format("%999999d", 1)`, "at most two digits"},
	} {
		for _, style := range []string{"|", ">"} {
			t.Run(tt.name+" "+style, func(t *testing.T) {
				// The first two lines are one if the block is folded.
				script := "local a = 1\nlocal b = 2\n\nfunction GetReplicas(o)\n  " + tt.statement + "\n  return 1\nend"
				it, o, diags := interpret(t, "replicaResource", style, script)
				it.Demand(o, diags)
				if len(*diags) != 1 {
					t.Fatalf("the diagnostics are %v, want one", *diags)
				}
				if d := (*diags)[0]; d.Pos.Line != firstLine+4 || !strings.Contains(d.Message, tt.says) {
					t.Errorf("got %v, want line %d to say %q", d, firstLine+4, tt.says)
				}
			})
		}
	}
}

func TestDemand(t *testing.T) {
	for returned, want := range map[string]kinds.Demand{
		"2.9":   {Replicas: 2, Workload: true},
		"0":     {},
		"-1":    {},
		"0, {}": {Workload: true},
		`1, {resourceRequest = {cpu = 0.5, memory = "1Ki"}, nodeClaim = {nodeSelector = {a = "b"}}}`: {
			Replicas: 1, Request: kinds.Request{"cpu": 500, "memory": 1024}, Choosy: true, Workload: true,
		},
	} {
		it, o, diags := interpret(t, "replicaResource", "|", "function GetReplicas(o) return "+returned+" end")
		if diff := cmp.Diff(want, it.Demand(o, diags), cmpopts.EquateEmpty()); diff != "" || len(*diags) > 0 {
			t.Errorf("%s: %v (-want +got):\n%s", returned, *diags, diff)
		}
	}
}

func TestHealth(t *testing.T) {
	for returned, want := range map[string]kinds.State{
		"o.spec.size == 3":                      kinds.Healthy,
		"o.status ~= nil":                       kinds.Failed,
		fmt.Sprint("os.time() == ", now.Unix()): kinds.Healthy,
		"o.status.ready":                        kinds.Untracked,
		"1":                                     kinds.Untracked,
	} {
		it, o, diags := interpret(t, "healthInterpretation", "|", "function InterpretHealth(o) return "+returned+" end")
		got := it.Health(o, diags).State
		if got != want || diags.Has(model.Error) || diags.Has(model.Warning) != (want == kinds.Untracked) {
			t.Errorf("%s gives the state %d and %v, want %d", returned, got, *diags, want)
		}
	}
}

func TestNothingSurvivesACall(t *testing.T) {
	script := "function GetReplicas(o) calls = (calls or 0) + 1; math.seen = (math.seen or 0) + 1; return calls + math.seen end"
	it, o, diags := interpret(t, "replicaResource", "|", script)
	for range 2 {
		if got := it.Demand(o, diags).Replicas; got != 2 {
			t.Errorf("the count is %d, want 2: %v", got, *diags)
		}
	}
}
