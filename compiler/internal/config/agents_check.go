package config

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/parser"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/agent"
	"github.com/fleetc/fleetc/model/words"
)

// sync returns the settings of the fleet or of an entry.
func (r reader) sync(flux writtenFlux, argoCD writtenArgoCD) model.Sync {
	r.refuseBlank(flux.Value, decode.Keys[writtenFlux]()...)
	r.refuseBlank(argoCD.Value, decode.Keys[writtenArgoCD]()...)
	r.refuseVariables(flux.Value)
	r.refuseVariables(argoCD.Value)
	r.checkFlux(flux.Value)
	r.checkArgoCD(argoCD.Value)
	r.noteOtherAgent(agent.Flux, flux.Value)
	r.noteOtherAgent(agent.ArgoCD, argoCD.Value)
	return model.Sync{Flux: flux.Value, ArgoCD: argoCD.Value}
}

func (r reader) noteOtherAgent(key string, settings *model.Value) {
	if len(settings.AsMap()) > 0 && r.agent != "" && r.agent != key {
		r.d.Notef(settings, "ignored-field", "the settings under %s have no effect with agent: %s", key, r.agent).
			Hintf("write them under %s, in that agent's words", r.agent)
	}
}

func hasVariable(v *model.Value) bool { return strings.Contains(v.AsString(), "${") }

// refuseVariables reports what fleetc would not fill in, and Flux's root may even empty.
func (r reader) refuseVariables(v *model.Value) {
	if hasVariable(v) {
		r.d.Errorf(v, "invalid-value", "variables are not filled into an agent's settings").
			Hintf("write the value out; clusters that need another get an entry of their own")
	}
	for _, item := range v.AsList() {
		r.refuseVariables(item)
	}
	for _, f := range v.AsMap() {
		r.refuseVariables(f.Value)
	}
}

// isLiteral is false of what has been reported already, for its type or for a variable.
func isLiteral(v *model.Value) bool { return v.Is(model.String) && !hasVariable(v) }

func (r reader) checkObjectName(v *model.Value) {
	if isLiteral(v) && len(validation.IsDNS1123Subdomain(v.Text)) > 0 {
		r.d.Errorf(v, "invalid-value", "%q is not an object's name", v.Text).Hintf("use lower-case letters, digits, dashes and dots")
	}
}

func (r reader) checkDuration(settings *model.Value, key string, valid func(string) bool) {
	if v := settings.Get(key); isLiteral(v) && !valid(v.Text) {
		r.d.Errorf(v, "invalid-value", "%s %q is not a positive duration", key, v.Text).Hintf("write it like 90s, 5m or 1h30m")
	}
}

func (r reader) checkFlux(flux *model.Value) {
	r.checkObjectName(flux.Get("serviceAccountName"))
	r.checkObjectName(flux.Get("decryption", "serviceAccountName"))
	r.checkObjectName(flux.Get("decryption", "secretRef", "name"))
	for _, key := range []string{"interval", "retryInterval", "timeout"} {
		r.checkDuration(flux, key, isFluxDuration)
	}
	for _, expressions := range flux.Get("healthCheckExprs").AsList() {
		for _, key := range []string{"current", "inProgress", "failed"} {
			r.checkExpression(expressions.Get(key))
		}
	}
	wait := flux.Get("wait")
	if wait == nil {
		wait = r.fleetFlux.Get("wait")
	}
	if checks := flux.Get("healthChecks"); wait.AsBool() && len(checks.AsList()) > 0 {
		r.d.Notef(checks, "ignored-field", "healthChecks have no effect with wait: true, which checks every object instead").
			Hintf("write wait: false beside them")
	}
}

// isFluxDuration is true of what Flux's CRD takes, which has no sign and no unit below ms.
func isFluxDuration(text string) bool {
	duration, err := time.ParseDuration(text)
	return err == nil && duration > 0 && strings.Trim(text, "0123456789.hms") == ""
}

// checkExpression looks at the syntax alone, since the functions are Flux's to choose.
func (r reader) checkExpression(v *model.Value) {
	if !isLiteral(v) || v.Text == "" {
		return
	}
	cel, _ := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true)) // these options are valid
	if _, faults := cel.Parse(common.NewTextSource(v.Text)); len(faults.GetErrors()) > 0 {
		r.d.Errorf(v, "invalid-value", "this is not a CEL expression: %s", faults.GetErrors()[0].Message)
	}
}

func (r reader) checkArgoCD(argoCD *model.Value) {
	r.checkObjectName(argoCD.Get("project"))
	for _, option := range argoCD.Get("syncPolicy", "syncOptions").AsList() {
		if isLiteral(option) {
			r.checkSyncOption(option)
		}
	}
	for _, key := range []string{"duration", "maxDuration"} {
		r.checkDuration(argoCD.Get("syncPolicy", "retry", "backoff"), key, isArgoCDDuration)
	}
	for _, ignored := range argoCD.Get("ignoreDifferences").AsList() {
		for _, pointer := range ignored.Get("jsonPointers").AsList() {
			if isLiteral(pointer) && !strings.HasPrefix(pointer.Text, "/") {
				r.d.Errorf(pointer, "invalid-value", "%q is not a JSON pointer, so nothing would be ignored", pointer.Text).
					Hintf("write it like /spec/replicas")
			}
		}
	}
}

// isArgoCDDuration also takes a bare number, which counts seconds.
func isArgoCDDuration(text string) bool {
	if seconds, err := strconv.Atoi(text); err == nil {
		return seconds > 0
	}
	duration, err := time.ParseDuration(text)
	return err == nil && duration > 0
}

var onOrOff = []string{"true", "false"}

// syncOptions are those in Argo CD's manual, with their values.
var syncOptions = map[string][]string{
	"ApplyOutOfSyncOnly":          onOrOff,
	"ClientSideApplyMigration":    onOrOff,
	"CreateNamespace":             onOrOff,
	"Delete":                      {"true", "false", "confirm"},
	"FailOnSharedResource":        onOrOff,
	"Force":                       onOrOff,
	"Prune":                       {"true", "false", "confirm"},
	"PruneLast":                   onOrOff,
	"PrunePropagationPolicy":      {"foreground", "background", "orphan"},
	"Replace":                     onOrOff,
	"RespectIgnoreDifferences":    onOrOff,
	"ServerSideApply":             onOrOff,
	"SkipDryRunOnMissingResource": onOrOff,
	"Validate":                    onOrOff,
}

// checkSyncOption reports a misspelled option, which Argo CD would pass over in silence.
// A name that is like no other may be a later release's.
func (r reader) checkSyncOption(option *model.Value) {
	name, value, hasValue := strings.Cut(option.Text, "=")
	values, known := syncOptions[name]
	switch {
	case !hasValue:
		r.d.Errorf(option, "invalid-value", "a sync option has a name and a value, like ServerSideApply=false")
	case option.Text == "Force=true":
		r.d.Errorf(option, "invalid-value", "Force=true is to delete each object and make it again, volumes too").
			Hintf("annotate the objects that need it with argocd.argoproj.io/sync-options")
	case !known:
		if guess := words.Suggest(name, slices.Collect(maps.Keys(syncOptions))); guess != "" {
			r.d.Errorf(option, "invalid-value", "unknown sync option %q", name).Hintf("%s", guess)
		}
	case !slices.Contains(values, value):
		r.d.Errorf(option, "invalid-value", "the sync option %s cannot be %q", name, value).
			Hintf("%s", words.Choices(value, values))
	}
}
