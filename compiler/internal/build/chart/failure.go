package chart

import (
	"errors"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// A hintedError knows the next step.
type hintedError struct{ message, hint string }

func (e *hintedError) Error() string { return e.message }

// A templateError is one of Helm's engine, which names places in the sources.
type templateError struct {
	error
	sources map[string]output
}

var place = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([^\s()":]+):(\d+)(?::(\d+))?`) })

// reportFailure reports an error of Helm's: in a template if it names one, and
// else where the release is written.
func (c *Chart) reportFailure(err error, release Release, diags *model.Diagnostics) {
	if c.reportSyntax(err, diags) {
		return
	}
	redactor := secret.Redactor{Known: release.Secrets()}
	message := redactor.Message(strings.Join(strings.Fields(err.Error()), " "))
	diag := diags.Errorf(release.Pos, "helm", "cannot render the chart %s: %s", c.repo.Show(c.root), message)
	if hinted, ok := errors.AsType[*hintedError](err); ok {
		diag.Hint = hinted.hint
	}
	failed, ok := errors.AsType[*templateError](err)
	if !ok {
		return
	}
	// Of a template and the helpers that it includes, the last is where it went wrong.
	for _, match := range place().FindAllStringSubmatch(err.Error(), -1) {
		if o, known := failed.sources[match[1]]; known {
			line, _ := strconv.ParseInt(match[2], 10, 32)
			offset, _ := strconv.ParseInt(match[3], 10, 32)
			diag.Pos = model.Pos{File: c.file(o), Line: int32(line), Col: int32(offset) + 1}
		}
	}
	if diag.Pos != release.Pos {
		diag.Message = "cannot render the chart for " + release.Name + ": " + message
		diag.See(release.Pos, "the chart is named here")
	}
}

// reportSyntax gives the line of a mistake in a Chart.yaml or values.yaml that Helm
// could not load, and reports whether it found one.
func (c *Chart) reportSyntax(err error, diags *model.Diagnostics) bool {
	for _, f := range c.files {
		name := path.Base(f.Name)
		if !strings.Contains(err.Error(), "cannot load "+name) {
			continue
		}
		var faults model.Diagnostics
		if file := yaml.NewFile(c.repo.Show(path.Join(c.root, f.Name)), f.Data, &faults); file != nil {
			yaml.Parse(file, &faults)
		}
		if faults.Has(model.Error) {
			*diags = append(*diags, faults...)
			return true
		}
	}
	return false
}
