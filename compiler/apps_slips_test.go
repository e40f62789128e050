package compiler_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A studio is a random repository of apps, in which each cluster's build falls back on
// something: a more general path, the working tree, a default or fewer values.
type studio struct {
	*fleet
	r    *rand.Rand
	envs []string // of each cluster

	pin      int            // the release that production is pinned to
	releases map[string]int // by environment
	replicas int
	ownPath  map[int]bool // the clusters that have gained a folder of their own
	ownSize  map[int]bool // and a values file
	ownTag   map[int]bool // and a variable
}

func newStudio(t *testing.T, r *rand.Rand) *studio {
	s := &studio{
		fleet:    newFleet(t),
		r:        r,
		envs:     []string{"prod", "prod", "staging", "dev"},
		releases: map[string]int{},
		replicas: 2,
		ownPath:  map[int]bool{0: true},
		ownSize:  map[int]bool{1: true},
		ownTag:   map[int]bool{1: true},
	}
	s.dir = t.TempDir()
	for range r.IntN(3) {
		s.envs = append(s.envs, pick(r, "prod", "staging", "dev"))
	}
	return s
}

const studioConfig = `apiVersion: fleetc.dev/v1
kind: Config
inventory: clusters.yaml
vars:
  - set: {TAG: edge}
  - clusters: env=prod
    set: {TAG: stable, REPLICAS: "%d"}
apps:
  - name: shop
    path: shop
  - name: web
    path: ["web/${cluster}", "web/${env:=none}", web/base]
    substitute: true
  - name: pay
    clusters: env=prod
    ref: pay-%d
    path: pay
  - name: pay
    path: pay
  - name: cache
    namespace: shop
    chart: cache
    values:
      - values/${env:=none}.yaml
      - values/${cluster}.yaml
  - name: debug
    clusters: env in (dev,staging)
    path: debug
`

// write sets the files, and the revision that the pin names.
func (s *studio) write() {
	s.files = map[string]string{"fleetc.yaml": fmt.Sprintf(studioConfig, s.replicas, s.pin)}
	web := func(folder string) {
		tag := fmt.Sprintf("%s%d-${TAG}", folder, s.releases[folder])
		job := inShop("batch/v1", "Job", fmt.Sprint("migrate-", s.releases[folder]))
		s.set("web/"+folder+"/web.yaml", strings.Replace(release(tag), "replicas: 1", `replicas: "${REPLICAS:=1}"`, 1), job)
	}
	inventory := "apiVersion: fleetc.dev/v1\nkind: Inventory\nclusters:\n"
	for i, env := range s.envs {
		name := fmt.Sprint("c", i)
		inventory += fmt.Sprintf("  - name: %s\n    labels: {env: %s}\n", name, env)
		if s.ownTag[i] {
			inventory += "    vars: {TAG: canary}\n"
		}
		if s.ownPath[i] {
			web(name)
		}
		if s.ownSize[i] {
			s.set("values/"+name+".yaml", "size: "+name)
		}
	}
	s.set("clusters.yaml", inventory).set("shop/all.yaml", shop, configMap("settings"))
	web("base")
	web("prod")
	web("staging")
	s.set("debug/all.yaml", configMap("debug")).set("pay/pay.yaml", deployment("pay", 1))
	s.set("cache/Chart.yaml", "{apiVersion: v2, name: cache, version: 1.0.0}").set("values/prod.yaml", "tier: gold")
	s.set("cache/templates/all.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: cache},\n"+
		"  data: {size: 'is {{ .Values.size }}', tier: 'is {{ .Values.tier }}'}}")
	pinned := strings.Replace(deployment("pay", 1), "web:v1", fmt.Sprint("web:released-", s.pin), 1)
	s.refs = map[string]map[string]string{fmt.Sprint("pay-", s.pin): {"pay/pay.yaml": pinned}}
}

// routine makes an edit of the sort that a team makes every day, and returns its name.
func (s *studio) routine() string {
	cluster := s.r.IntN(len(s.envs))
	edits := map[string]func(){
		"release to one environment": func() { s.releases[pick(s.r, "base", "staging", "prod")]++ },
		"move the pin":               func() { s.pin++ },
		"change a variable":          func() { s.replicas++ },
		"gain a path":                func() { s.ownPath[cluster] = true },
		"gain a values file":         func() { s.ownSize[cluster] = true },
		"gain a variable":            func() { s.ownTag[cluster] = true },
		"new cluster":                func() { s.envs = append(s.envs, pick(s.r, "prod", "dev")) },
	}
	name := pick(s.r, slices.Sorted(maps.Keys(edits))...)
	edits[name]()
	s.write()
	return name
}

// The first group of each is a word that gains a letter.
var studioTypos = map[string]*regexp.Regexp{
	"label key":     regexp.MustCompile(`labels: \{(env)`),
	"label value":   regexp.MustCompile(`\{env: (\w+)`),
	"selector":      regexp.MustCompile(`(?:env=|env in \(|dev,)(\w+)`),
	"variable name": regexp.MustCompile(`(TAG|REPLICAS): `),
	"path":          regexp.MustCompile(`(web|values)/\$`),
	"path variable": regexp.MustCompile(`/\$\{(env)`),
	"pin":           regexp.MustCompile(`(ref): `),
}

var optionalLine = regexp.MustCompile(`(?m)^    (ref: |vars: |labels: |  - values/).*\n`)

// slip makes an honest mistake, and returns its kind and where it is.
func (s *studio) slip() (kind, place string) {
	kind = pick(s.r, append(slices.Sorted(maps.Keys(studioTypos)), "lost line", "lost file", "misnamed file")...)
	pattern := studioTypos[kind]
	if kind == "lost line" {
		pattern = optionalLine
	}
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(s.files)), func(name string) bool {
		isSettings := name == "fleetc.yaml" || name == "clusters.yaml"
		if pattern == nil {
			return isSettings || strings.HasPrefix(name, "cache/")
		}
		return !isSettings || !pattern.MatchString(s.files[name])
	})
	name := pick(s.r, files...)
	text := s.files[name]
	if pattern == nil {
		delete(s.files, name)
		if kind == "misnamed file" {
			s.set(strings.Replace(name, "/", "/x", 1), text)
		}
		return kind, name
	}
	at := pick(s.r, pattern.FindAllStringSubmatchIndex(text, -1)...)
	if kind == "lost line" {
		s.set(name, text[:at[0]]+text[at[1]:])
	} else {
		s.set(name, text[:at[3]]+"x"+text[at[3]:])
	}
	return kind, fmt.Sprintf("%s:%d", name, 1+strings.Count(text[:at[0]], "\n"))
}

func TestNoSlipChangesAnApp(t *testing.T) {
	stopped := map[string]int{}
	seeded(t, 8, func(t *testing.T, r *rand.Rand) {
		s := newStudio(t, r)
		s.write()
		s.render()
		for range 6 {
			if edit := s.routine(); s.try() != nil {
				t.Fatalf("the routine edit %q is stopped:\n%s", edit, s.said())
			}
			right := s.tree
			for range 4 {
				kind, place := s.slip()
				if s.try() != nil {
					stopped[kind]++
				} else if s.tree.Clusters.Hash != right.Clusters.Hash {
					t.Fatalf("a %s at %s reaches a cluster:\n%s", kind, place, s.said())
				}
				if len(s.plan.Approvals) > 0 && s.paste().try() != nil && len(s.plan.Approvals) > 0 {
					t.Fatalf("after a %s at %s, the printed entries are not enough:\n%s", kind, place, s.said())
				}
				s.config.AllowRemovals = nil
				s.tree = right
				s.write()
			}
		}
	})
	for _, kind := range append(slices.Collect(maps.Keys(studioTypos)), "lost line", "lost file", "misnamed file") {
		if stopped[kind] < 5 && !t.Failed() {
			t.Errorf("a %s was stopped only %d times", kind, stopped[kind])
		}
	}
}
