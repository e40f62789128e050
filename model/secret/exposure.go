package secret

import (
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/internal/credential"
)

// An exposure is what the way from the root to a value says about it.
type exposure struct {
	zone zone
	// named is set if the value's own key names a credential.
	named bool
	key   string // the value's own key, in the ordinary zone
	// command is what precedes a container's args.
	command credential.Command
}

// A zone is a part of a document with its own rule.
type zone uint8

const (
	ordinary       zone = iota // the keys decide
	public                     // labels and schemas, whose keys only seem to name credentials
	credentials                // below a key such as passwords: all but references is secret
	secretList                 // the items of a SecretList, which need not state their kind
	secretObject               // the top of a Secret
	secretMetadata             // its metadata
	secretNotes                // its annotations, where tools keep copies of it
	secretData                 // its values
)

func isSecretKind(v *model.Value) bool { return v.Get("kind").AsString() == "Secret" }

func hasAny(v *model.Value, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return v.Get(key) != nil })
}

func (e exposure) hides(scalar *model.Value) bool {
	switch {
	case scalar.Type == model.Null:
		return false
	case e.zone >= secretObject:
		return true
	default:
		return (e.named || e.zone == credentials) && credential.Plausible(scalar.Text)
	}
}

// identifies is true of a name, a label or an image. A weak password may be a word
// that those have too, and a reviewer must see them.
func (e exposure) identifies() bool {
	return e.zone == public || slices.Contains([]string{"apiVersion", "kind", "name", "namespace", "image"}, e.key)
}

// field returns the exposure of the value of key in parent.
func (e exposure) field(parent *model.Value, key string) exposure {
	// Without values, a map of the kind Secret is a mere reference to one.
	if e.zone < secretObject && isSecretKind(parent) && hasAny(parent, "data", "stringData") {
		e.zone = secretObject
	}
	switch {
	case e.zone >= secretObject:
		return exposure{zone: e.zone.inSecret(key)}
	case e.zone == public || key == "labels" || key == "matchLabels" || key == "openAPIV3Schema":
		return exposure{zone: public}
	case key == "stringData":
		return exposure{zone: secretData}
	case key == "items" && parent.Get("kind").AsString() == "SecretList":
		return exposure{zone: secretList}
	case key == "args" && e.zone == ordinary:
		at := exposure{key: key}
		for _, word := range parent.Get("command").AsList() {
			at.command.Next(word.AsString())
		}
		return at
	case key == "value" && isSecretEntry(parent):
		return exposure{zone: credentials, named: true}
	case key == "key" && hasAny(parent, "name", "path", "secretName"):
		return exposure{} // it picks an entry of a Secret
	}
	switch role := credential.RoleOf(key); {
	case role == credential.HoldsCredentials, e.zone == credentials && role != credential.IsReference:
		return exposure{zone: credentials}
	case role == credential.IsCredential, key == "key" && credential.OwnsKey(e.key):
		return exposure{named: true, key: key}
	default:
		return exposure{key: key}
	}
}

// inSecret returns the zone of a key in a part of a Secret.
func (z zone) inSecret(key string) zone {
	switch z {
	case secretObject:
		switch key {
		case "apiVersion", "kind", "type", "immutable":
			return public
		case "metadata":
			return secretMetadata
		}
	case secretMetadata:
		if key == "annotations" {
			return secretNotes
		}
		return public
	case secretNotes:
		// Only the sync agents' annotations are known to be harmless.
		if strings.HasPrefix(key, "kustomize.toolkit.fluxcd.io/") || strings.HasPrefix(key, "argocd.argoproj.io/") {
			return public
		}
	}
	return secretData
}

// item returns the exposure of an item of list, which may be a command's arguments.
func (e exposure) item(list *model.Value, i int) exposure {
	if e.zone == secretList {
		return exposure{zone: secretObject}
	}
	// The program is one of the first two words, as in "docker login".
	command := e.command
	for _, earlier := range list.Items[:min(i, 2)] {
		command.Next(earlier.AsString())
	}
	if i > 2 {
		command.Next(list.Items[i-1].AsString())
	}
	e.named = e.named || command.Next(list.Items[i].Text) >= 0
	return e
}

// isSecretEntry reports whether the name or path of an entry makes its value
// secret, as in env, in Helm parameters and in a JSON patch.
func isSecretEntry(entry *model.Value) bool {
	if entry.Get("operator") != nil && entry.Get("key") != nil {
		return false // a toleration
	}
	return credential.RoleOf(entry.Get("name").AsString()) >= credential.IsCredential ||
		credential.RoleOf(entry.Get("key").AsString()) >= credential.IsCredential ||
		credential.LeadsToSecret(entry.Get("path").AsString()) ||
		credential.LeadsToSecret(entry.Get("subPath").AsString())
}
