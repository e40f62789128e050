// Package lookup finds what a user means by a name, on the command line or in a file.
package lookup

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fleetc/fleetc/model"
)

// ID returns the one of the identities that a user means by name, which is
// NAME, NAMESPACE/NAME, KIND/NAME or KIND/NAMESPACE/NAME. A bare name means the
// cluster-scoped one if there are several.
func ID(ids []model.ID, name string) (model.ID, error) {
	var found []model.ID
	for _, id := range ids {
		full := path.Join(id.Namespace, id.Name)
		kind, rest, _ := strings.Cut(name, "/")
		withKind := strings.EqualFold(kind, id.Kind) && (rest == id.Name || rest == full)
		if (name == id.Name || name == full || withKind) && !slices.Contains(found, id) {
			found = append(found, id)
		}
	}
	exact := slices.DeleteFunc(slices.Clone(found), func(id model.ID) bool {
		return name != path.Join(id.Namespace, id.Name)
	})
	switch {
	case len(exact) == 1:
		return exact[0], nil
	case len(found) == 1:
		return found[0], nil
	case len(found) == 0:
		return model.ID{}, fmt.Errorf("none is named %q", name)
	}
	var spellings []string
	for _, id := range found {
		spellings = append(spellings, path.Join(id.Kind, id.Namespace, id.Name))
	}
	slices.Sort(spellings)
	return model.ID{}, fmt.Errorf("%q could be any of %s", name, strings.Join(spellings, ", "))
}
