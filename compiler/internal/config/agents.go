package config

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
)

// The types in this file only check the settings, which reach the output as they are
// written. They lack the fields that say what is synced, or that change the objects.

// writtenFlux is part of the spec of Flux's Kustomization.
type writtenFlux struct {
	decode.Node
	ServiceAccountName string `field:"serviceAccountName"`
	Interval           string `field:"interval"`
	RetryInterval      string `field:"retryInterval"`
	Timeout            string `field:"timeout"`
	Wait               bool   `field:"wait"`
	Prune              bool   `field:"prune"`
	Force              bool   `field:"force"`
	Suspend            bool   `field:"suspend"`

	HealthChecks     []healthCheck      `field:"healthChecks"`
	HealthCheckExprs []healthExpression `field:"healthCheckExprs"`
	Decryption       *decryption        `field:"decryption"`
	CommonMetadata   *addedMetadata     `field:"commonMetadata"`
}

type healthCheck struct {
	APIVersion string `field:"apiVersion"`
	Kind       string `field:"kind,required"`
	Name       string `field:"name,required"`
	Namespace  string `field:"namespace"`
}

type healthExpression struct {
	APIVersion string `field:"apiVersion,required"`
	Kind       string `field:"kind,required"`
	Current    string `field:"current,required"`
	InProgress string `field:"inProgress"`
	Failed     string `field:"failed"`
}

type decryption struct {
	Provider           string `field:"provider,required" oneof:"sops"`
	ServiceAccountName string `field:"serviceAccountName"`
	SecretRef          *struct {
		Name string `field:"name,required"`
	} `field:"secretRef"`
}

type addedMetadata struct {
	Labels      map[string]string `field:"labels"`
	Annotations map[string]string `field:"annotations"`
}

// writtenArgoCD is part of the spec of Argo CD's Application.
type writtenArgoCD struct {
	decode.Node
	Project              string              `field:"project"`
	SyncPolicy           *syncPolicy         `field:"syncPolicy"`
	IgnoreDifferences    []ignoredDifference `field:"ignoreDifferences"`
	RevisionHistoryLimit int64               `field:"revisionHistoryLimit" min:"0"`
	Info                 []struct {
		Name  string `field:"name,required"`
		Value string `field:"value,required"`
	} `field:"info"`
}

type syncPolicy struct {
	Automated                *automation    `field:"automated"`
	SyncOptions              []string       `field:"syncOptions"`
	Retry                    *retry         `field:"retry"`
	ManagedNamespaceMetadata *addedMetadata `field:"managedNamespaceMetadata"`
}

type automation struct {
	Enabled    bool `field:"enabled"`
	Prune      bool `field:"prune"`
	SelfHeal   bool `field:"selfHeal"`
	AllowEmpty bool `field:"allowEmpty"`
}

type retry struct {
	Limit   int64 `field:"limit"`
	Refresh bool  `field:"refresh"`
	Backoff *struct {
		Duration    string `field:"duration"`
		Factor      int64  `field:"factor"`
		MaxDuration string `field:"maxDuration"`
	} `field:"backoff"`
}

type ignoredDifference struct {
	Group                 string   `field:"group"`
	Kind                  string   `field:"kind,required"`
	Name                  string   `field:"name"`
	Namespace             string   `field:"namespace"`
	JSONPointers          []string `field:"jsonPointers"`
	JQPathExpressions     []string `field:"jqPathExpressions"`
	ManagedFieldsManagers []string `field:"managedFieldsManagers"`
}

// sync returns the settings of the fleet or of an entry.
func (r reader) sync(flux writtenFlux, argoCD writtenArgoCD) model.Sync {
	r.refuseBlank(flux.Value, decode.Keys[writtenFlux]()...)
	r.refuseBlank(argoCD.Value, decode.Keys[writtenArgoCD]()...)
	r.checkObjectName(flux.Value.Get("serviceAccountName"))
	r.checkObjectName(argoCD.Value.Get("project"))
	for _, key := range []string{"interval", "retryInterval", "timeout"} {
		if v := flux.Value.Get(key); v.Is(model.String) && !isFluxDuration(v.Text) {
			r.d.Errorf(v, "invalid-value", "%s %q is not a positive duration", key, v.Text).Hintf("write it like 90s, 5m or 1h30m")
		}
	}
	for _, option := range argoCD.Value.Get("syncPolicy", "syncOptions").AsList() {
		switch {
		case !option.Is(model.String):
		case !strings.Contains(option.Text, "="):
			r.d.Errorf(option, "invalid-value", "a sync option has a name and a value, like ServerSideApply=false")
		case option.Text == "Force=true":
			r.d.Errorf(option, "invalid-value", "Force=true is to delete each object and make it again, volumes too").
				Hintf("annotate the objects that need it with argocd.argoproj.io/sync-options")
		}
	}
	return model.Sync{Flux: flux.Value, ArgoCD: argoCD.Value}
}

// isFluxDuration is true of what Flux's CRD takes, which has no sign and no unit below ms.
func isFluxDuration(text string) bool {
	duration, err := time.ParseDuration(text)
	return err == nil && duration > 0 && strings.Trim(text, "0123456789.hms") == ""
}

func (r reader) checkObjectName(v *model.Value) {
	if v.Is(model.String) && len(validation.IsDNS1123Subdomain(v.Text)) > 0 {
		r.d.Errorf(v, "invalid-value", "%q is not an object's name", v.Text).Hintf("use lower-case letters, digits, dashes and dots")
	}
}
