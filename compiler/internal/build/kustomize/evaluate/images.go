package evaluate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/fleetc/fleetc/model"
)

// imageVersion matches what may follow an image's name: a tag, a digest, both or neither.
const imageVersion = `(:[\w.{}-]*)?(@[a-zA-Z0-9]+([.+_-][a-zA-Z0-9]+)*:[\w.{}-]*)?$`

var isImageVersion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^" + imageVersion) })

// imageMatcher returns a test for the images that an entry's name, which is a regular
// expression, stands for.
func imageMatcher(name string, at model.Pos) func(image string) bool {
	if !hasOnlyDots(name) {
		return compile("^"+name+imageVersion, at).MatchString
	}
	return func(image string) bool {
		rest, ok := cutDotted(image, name)
		return ok && (rest == "" || isImageVersion().MatchString(rest))
	}
}

func (s *set) setImage(entry *model.Value, specs types.FsSlice) {
	matches := imageMatcher(text(entry, "name"), entry.Pos)
	s.editAll(cause{"the images entry", entry.Pos}, func(o *object) {
		if o.id.Kind == "CustomResourceDefinition" {
			return
		}
		set := func(old *model.Value) *model.Value {
			image := o.written(old)
			if !matches(image) {
				return old
			}
			if old.Type != model.String || slices.Contains(o.linked, old) {
				decline(old.Pos, "an image is not a string of its own")
			}
			return o.setString(old, newUntagged(changeImage(image, entry), entry.Pos))
		}
		// The library does both, so that a tagSuffix is added twice to most images.
		o.root = mapContainerImages(o.root, set)
		o.visit(specs, visitor{at: entry.Pos, set: set})
	})
}

// mapContainerImages replaces the image of each container, at any depth.
func mapContainerImages(v *model.Value, set func(*model.Value) *model.Value) *model.Value {
	if isScalar(v) {
		return v
	}
	v = mapChildren(v, func(child *model.Value) *model.Value { return mapContainerImages(child, set) })
	for _, f := range v.Fields {
		if f.Value.Type != model.List || (f.Key != "containers" && f.Key != "initContainers") {
			continue
		}
		v = withField(v, f.Key, mapChildren(f.Value, func(container *model.Value) *model.Value {
			if !container.Absent() && !container.Is(model.Map) {
				refuse(container.Pos)
			}
			if image := container.Get("image"); image != nil {
				return withField(container, "image", set(image))
			}
			return container
		}))
	}
	return v
}

func changeImage(image string, entry *model.Value) string {
	// A colon before the first slash is a registry's port.
	host := max(strings.Index(image, "/"), 0)
	rest, digest, _ := strings.Cut(image[host:], "@")
	rest, tag, _ := strings.Cut(rest, ":")
	name := cmp.Or(text(entry, "newName"), image[:host]+rest)

	newTag := text(entry, "newTag")
	newDigest := text(entry, "digest")
	if newTag != "" || newDigest != "" {
		tag = newTag
		digest = newDigest
	} else if tagSuffix := text(entry, "tagSuffix"); tagSuffix != "" {
		tag += tagSuffix
		digest = ""
	}
	if tag != "" {
		name += ":" + tag
	}
	if digest != "" {
		name += "@" + digest
	}
	return name
}
