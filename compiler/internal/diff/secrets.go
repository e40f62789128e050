package diff

import (
	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

const mask = "(secret)"

// A hider knows the credentials from which an app's object was made. The nil hider
// goes by the object alone.
type hider []string

// hiders returns one for each object that was made from credentials.
func hiders(plan *model.Plan) map[model.ID]hider {
	all := map[model.ID]hider{}
	for _, p := range plan.Placements {
		for _, b := range p.Bindings {
			for _, d := range b.Deliveries {
				if len(b.Secrets) > 0 {
					all[d.ID] = append(all[d.ID], b.Secrets...)
				}
			}
		}
	}
	return all
}

// shown returns what may be shown of the value at a path in an object.
func (h hider) shown(root *model.Value, path ...string) *model.Value {
	if len(path) <= 1 && isSOPSRecord(root, []string{"sops"}) {
		root = root.With(model.NewString(mask), "sops")
	}
	return secret.Redactor{Known: h}.Value(root, path...)
}

// isSOPSRecord is true of the keys and times that SOPS adds to a document. They
// change with every edit and tell a reviewer nothing, so they count as one secret.
func isSOPSRecord(root *model.Value, path []string) bool {
	return len(path) == 1 && path[0] == "sops" && secret.Encrypted(root)
}

// A side is a place in the object before the change, or in the one after it.
type side struct {
	root  *model.Value
	path  []string
	value *model.Value // nil if the object has nothing there
}

func (s side) child(segment string) side {
	path := append(s.path[:len(s.path):len(s.path)], segment)
	return side{s.root, path, pointer.Get(s.value, path[len(s.path):])}
}

// A redacted value is one that may be shown, with the secrets that were taken out of it.
type redacted struct {
	value   *model.Value
	secrets []string
	whole   bool // nothing of it is left
}

func (h hider) redact(s side) (r redacted) {
	if s.value == nil {
		return r
	}
	if isSOPSRecord(s.root, s.path) {
		return redacted{whole: true}
	}
	collect := func(secret string) string {
		r.secrets = append(r.secrets, secret)
		return mask
	}
	r.value = secret.Redactor{Known: h, Mask: collect}.Value(s.root, s.path...)
	r.whole = len(r.secrets) > 0 && r.value.AsString() == mask
	return r
}
