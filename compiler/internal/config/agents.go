package config

import "github.com/fleetc/fleetc/compiler/internal/value/decode"

// The types in this file only check the settings, which reach the output as they are
// written. They lack the fields that say what is synced, or that change the objects.

// writtenFlux is part of the spec of Flux's Kustomization.
type writtenFlux struct {
	decode.Node
	ServiceAccountName string `field:"serviceAccountName"`
	Interval           string `field:"interval" example:"5m"`
	RetryInterval      string `field:"retryInterval" example:"5m"`
	Timeout            string `field:"timeout" example:"5m"`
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
