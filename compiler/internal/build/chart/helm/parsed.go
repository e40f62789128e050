package helm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// Helm's engine parses all templates anew for each release, which is half the time of a
// large chart, and it does not hand out what it has parsed. So one run of it is kept
// waiting, in a template of ours that includes any other on request. Each release is then a
// run over stubs, for which Helm works out the order and each one's ".", and which pass that on.
const (
	waiter = `{{ range .Release }}{{ .Answer (include .Name .Dot) }}{{ end }}{{ fail "closed" }}`
	stub   = `{{ passOn .Template.Name . }}`
)

// parsed is a run of the engine that waits for calls.
type parsed struct {
	calls chan call
	ended chan struct{} // closed once it has met an error
	noted Result        // by its functions, during one release
}

// A call asks for the text of a template.
type call struct {
	Name string
	Dot  any
	text chan string
}

// Answer is for the waiter to call.
func (c call) Answer(text string) string {
	c.text <- text
	return ""
}

func parse(top *chart.Chart, take Take) *parsed {
	p := &parsed{calls: make(chan call), ended: make(chan struct{})}
	own := copyOf(top)
	// The engine runs the deepest template first.
	name := "templates/" + strings.Repeat("deepest/", 256) + "waiter"
	own.Templates = append(slices.Clip(own.Templates), &common.File{Name: name, Data: []byte(waiter)})
	go func() {
		defer close(p.ended)
		_, _ = runEngine(own, common.Values{"Release": p.calls}, functions(take, &p.noted)) // see renderParsed
	}()
	return p
}

var errEnded = errors.New("a template has failed")

func (p *parsed) passOn(name string, dot any) (string, error) {
	c := call{Name: name, Dot: dot, text: make(chan string)}
	select {
	case p.calls <- c:
	case <-p.ended:
	}
	select {
	case text := <-c.text:
		return text, nil
	case <-p.ended:
		return "", errEnded
	}
}

// maxParsed bounds the runs that wait. There is one for each take and set of subcharts.
const maxParsed = 6

// renderParsed gives what the engine would, or else errEnded. Only a run on the chart
// itself words that error well.
func (l *loaded) renderParsed(top *chart.Chart, dot common.Values, take Take, templates map[string]Output, result *Result) (map[string]string, error) {
	var key strings.Builder
	fmt.Fprint(&key, take)
	for _, name := range slices.Sorted(maps.Keys(templates)) {
		fmt.Fprint(&key, "\n", name, " ", templates[name].File)
	}
	p := l.parsed[key.String()]
	if p == nil {
		if len(l.parsed) == maxParsed {
			l.close()
		}
		p = parse(top, take)
		l.parsed[key.String()] = p
	}
	p.noted = Result{}
	rendered, err := runEngine(stubsOf(top), dot, template.FuncMap{"passOn": p.passOn})
	if err != nil {
		close(p.calls)
		delete(l.parsed, key.String())
		return nil, errEnded
	}
	result.MakesUp = p.noted.MakesUp
	result.Lookups = p.noted.Lookups
	return rendered, nil
}

// close ends the runs that wait.
func (l *loaded) close() {
	for _, p := range l.parsed {
		close(p.calls)
	}
	clear(l.parsed)
}

func stubsOf(top *chart.Chart) *chart.Chart {
	stubs := copyOf(top)
	for _, c := range withSubcharts(stubs) {
		written := c.Templates
		c.Templates = nil
		for _, f := range written {
			if len(f.Data) > 0 && !strings.HasPrefix(path.Base(f.Name), "_") {
				c.Templates = append(c.Templates, &common.File{Name: f.Name, Data: []byte(stub)})
			}
		}
	}
	return stubs
}

func runEngine(top *chart.Chart, dot common.Values, functions template.FuncMap) (map[string]string, error) {
	return engine.Engine{CustomTemplateFuncs: functions}.RenderWithContext(context.Background(), top, dot)
}
