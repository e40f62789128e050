package catalog

// GroupsOf returns the groups in which Kubernetes or a well-known add-on has a kind of
// that name, in no order.
func GroupsOf(kind string) (groups []string) {
	for _, table := range []map[groupKind]Scope{builtinScopes(), wellKnownScopes()} {
		for key := range table {
			if key.kind == kind {
				groups = append(groups, key.group)
			}
		}
	}
	return groups
}
