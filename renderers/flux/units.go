package flux

import (
	"fmt"
	"path"
	"strings"

	"github.com/fleetc/fleetc/model/agent"
	"github.com/fleetc/fleetc/renderers/internal/gitops"
)

// The units' Kustomizations are in the output, where the compiler writes them for
// the default options. For any others the root's Kustomization adapts them.
const (
	patchAll       = "    - target: {kind: Kustomization}\n      patch: |\n"
	patchEncrypted = "    - target: {kind: Kustomization, labelSelector: fleetc.dev/sops=true}\n      patch: |\n"
)

// The operations of those patches.
const (
	setSource = `        - op: replace
          path: /spec/sourceRef
          value:
            kind: %s
            name: %s
`
	setPath = `        - op: copy
          from: /metadata/annotations/fleetc.dev~1path
          path: /spec/path
`
	setKeys = `        - op: replace
          path: /spec/decryption/secretRef/name
          value: %s
`
	removeKeys = `        - op: remove
          path: /spec/decryption/secretRef
`
)

// adaptUnits returns the further fields of the root's Kustomization.
func (s *sync) adaptUnits() string {
	opts := s.opts
	var fields, operations, patches string
	if opts.Namespace != agent.FluxNamespace {
		fields += gitops.Fill("  targetNamespace: %s\n", opts.Namespace)
	}
	if opts.Name != agent.Fleet {
		// Two fleets on one cluster would otherwise take over each other's units.
		fields += gitops.Fill("  namePrefix: %s\n", opts.Name+"-")
	}
	if opts.Name != agent.Fleet || opts.OCI != "" {
		operations += gitops.Fill(setSource, s.sourceKind(), s.name)
	}
	if folder := path.Clean(opts.Folder); folder != "." {
		// A patch cannot prefix a value, but it can copy one that has a variable.
		fields += gitops.Fill("  postBuild:\n    substitute:\n      folder: %s\n", folder)
		operations += setPath
	}
	if operations != "" {
		patches += patchAll + operations
	}
	switch {
	case !opts.Decrypt || opts.DecryptSecret == agent.SOPSKeys:
	case opts.DecryptSecret == "":
		patches += patchEncrypted + removeKeys
	default:
		patches += patchEncrypted + gitops.Fill(setKeys, opts.DecryptSecret)
	}
	if patches != "" {
		fields += "  patches:\n" + patches
	}
	return fields
}

// checkPrefix refuses a name that would make those of the units too long, or would give
// the root the name of another fleet's unit.
func checkPrefix(name string) error {
	switch {
	case len(name) > agent.MaxFleet:
		return fmt.Errorf("the name starts that of each unit, so it may have %d characters at most", agent.MaxFleet)
	case strings.Contains("-"+name, "-"+agent.UnitPrefix):
		return fmt.Errorf("the name %s is not safe: a unit may have it, and would prune all its objects", name)
	default:
		return nil
	}
}
