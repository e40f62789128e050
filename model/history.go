package model

// A History says how a kustomization made an object. It is worked out when asked.
type History interface {
	// Edits returns each change to the object as it was written or generated, in order.
	Edits() []BuildEdit
	// Fallback returns why the build was left to kustomize's library, which does not
	// tell what it changes. The reason is "" if it was not.
	Fallback() (at Pos, reason string)
}

// A BuildEdit is one field that a kustomization changed.
type BuildEdit struct {
	By        string // what it was, as in "the patch" or "commonLabels"
	Pos       Pos
	Component Pos    // the one that it is a part of; nowhere if there is none
	Path      string // a JSON pointer
	Old, New  *Value // nil where absent; redacted for a Secret
}
