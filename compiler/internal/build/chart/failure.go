package chart

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/compiler/internal/build/chart/helm"
	"github.com/fleetc/fleetc/compiler/internal/value/yaml"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// reportStop says why a job gave no result.
func (c *Chart) reportStop(err error, release Release, diags *model.Diagnostics) {
	d := diags.Errorf(release.Pos, "helm", "cannot render the chart %s: %v", c.repo.Show(c.root), err)
	if _, past := errors.AsType[helm.LimitError](err); past {
		d.Code = "limit"
		d.Hintf("look for a template or a value that includes itself, and for a loop over a huge number")
	}
}

// reportFailure reports an error of Helm's: in a template if it names one, and
// else where the release is written.
func (c *Chart) reportFailure(result *helm.Result, release Release, diags *model.Diagnostics) {
	for _, v := range result.Violations {
		c.reportViolation(v, release, diags)
	}
	if len(result.Violations) > 0 || c.reportSyntax(result.Failure, diags) {
		return
	}
	message := brief(secret.Redactor{Known: release.Secrets()}.Message(lastFrame(result.Failure)))
	at := result.FailedAt
	if at == nil {
		diags.Errorf(release.Pos, "helm", "cannot render the chart %s: %s", c.repo.Show(c.root), message)
		return
	}
	pos := model.Pos{File: c.source(c.files[at.File]), Line: at.Line, Col: at.Col}
	diags.Errorf(pos, "helm", "cannot render the chart for %s: %s", release.Name, message).
		See(release.Pos, "the chart is named here")
}

// lastFrame drops the templates that only included the one that failed. A chart has up to a
// dozen, and they would stand before the cause.
func lastFrame(failure string) string {
	const call = "error calling include:"
	if i := strings.LastIndex(failure, call); i >= 0 {
		return failure[i+len(call):]
	}
	return failure
}

// brief returns an error as one line. Of a long one it keeps the start, and the end,
// which has the cause: a value that is its own template leaves a thousand frames between.
func brief(message string) string {
	const head, tail = 300, 500
	message = strings.Join(strings.Fields(message), " ")
	if len(message) <= head+tail {
		return message
	}
	return strings.ToValidUTF8(message[:head]+" ... "+message[len(message)-tail:], "")
}

// reportSyntax gives the line of a mistake in a Chart.yaml or values.yaml that Helm
// could not load, and reports whether it found one.
func (c *Chart) reportSyntax(failure string, diags *model.Diagnostics) bool {
	for _, f := range c.files {
		if !strings.Contains(failure, "cannot load "+path.Base(f.name)) {
			continue
		}
		var faults model.Diagnostics
		if text := yaml.NewFile(c.repo.Show(f.path), f.data, &faults); text != nil {
			yaml.Parse(text, &faults)
		}
		if slices.ContainsFunc(faults, helmRefuses) {
			*diags = append(*diags, faults...)
			return true
		}
	}
	return false
}
