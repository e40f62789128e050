package apiserver

import "github.com/fleetc/fleetc/model"

// customVersion returns the entry of crd for the version that root is in, or nil.
func customVersion(root *model.Value, crd *model.Object) *model.Value {
	if crd == nil {
		return nil
	}
	_, version := groupVersion(root)
	for _, entry := range crd.Root.Get("spec", "versions").AsList() {
		if entry.Get("name").AsString() == version {
			return entry
		}
	}
	return nil
}

// customSchema returns the OpenAPI schema that crd has for root, or nil.
func customSchema(root *model.Value, crd *model.Object) *model.Value {
	return customVersion(root, crd).Get("schema", "openAPIV3Schema")
}

// propertySchema returns the schema for a key of a map, or nil.
func propertySchema(schema *model.Value, key string) *model.Value {
	if property := schema.Get("properties", key); property != nil {
		return property
	}
	if others := schema.Get("additionalProperties"); others.Is(model.Map) {
		return others
	}
	return nil
}

// defaultCustom fills in a custom resource's defaults. The status is passed over:
// it is never delivered.
func defaultCustom(root, schema *model.Value) *model.Value {
	return defaultBySchema(root, schema.Without("properties", "status"))
}

// defaultBySchema works from the top down, so a default gets defaults of its own.
func defaultBySchema(v, schema *model.Value) *model.Value {
	switch {
	case schema == nil:
		return v
	case v.Is(model.List):
		items := schema.Get("items")
		return mapItems(v, func(item *model.Value) *model.Value { return defaultBySchema(item, items) })
	case !v.Is(model.Map):
		return v
	}
	for _, p := range schema.Get("properties").AsMap() {
		value := p.Value.Get("default")
		if value == nil {
			continue
		}
		// Where null is allowed, it is a value like any other.
		old := v.Get(p.Key)
		keepsNull := old != nil && p.Value.Get("nullable").AsBool()
		if old.Absent() && !keepsNull {
			v = fill(v, p.Key, implied(value))
		}
	}
	return mapFields(v, func(f model.Field) *model.Value {
		return defaultBySchema(f.Value, propertySchema(schema, f.Key))
	})
}
