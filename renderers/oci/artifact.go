package oci

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/fleetc/fleetc/model"
)

const (
	configType types.MediaType = "application/vnd.cncf.flux.config.v1+json"
	// Flux takes the first layer of any type. Argo CD, unless it is configured
	// otherwise, refuses the type that Flux's own command pushes.
	layerType = types.OCILayer

	// contentAnnotation holds git's hash of the artifact's files. By it a run knows
	// an unchanged cluster without packing its files.
	contentAnnotation = "dev.fleetc.content"
)

// contents returns the files of each cluster's artifact. They keep their paths from
// the top of the output, so that the same objects sync them from git and from a registry.
func contents(tree *model.Tree) (map[string]*model.Dir, error) {
	top := model.ClustersDir
	if tree.Units != nil {
		top = model.UnitsDir // an earlier release rendered it, and no render has migrated it
	}
	clusters, err := tree.ClusterFolders().Entries()
	roots := make(map[string]*model.Dir, len(clusters))
	for _, c := range clusters {
		roots[c.Name] = model.NewDir([]model.Entry{{Name: top, Dir: model.NewDir([]model.Entry{c})}})
	}
	return roots, err
}

// An artifact is a manifest. It names no time and no commit, so equal content gives
// an equal digest.
type artifact struct{ manifest []byte }

// RawManifest and MediaType make an artifact something that can be tagged.
func (a *artifact) RawManifest() ([]byte, error)      { return a.manifest, nil }
func (*artifact) MediaType() (types.MediaType, error) { return types.OCIManifestSchema1, nil }

func (a *artifact) digest() string {
	hash, _, _ := v1.SHA256(bytes.NewReader(a.manifest)) // reading from memory cannot fail
	return hash.String()
}

// pack returns the artifact of the files, and the blobs that it names.
func pack(content *model.Dir) (*artifact, []v1.Layer, error) {
	files, err := archive(content)
	if err != nil {
		return nil, nil, err
	}
	config := static.NewLayer([]byte("{}"), configType)
	layer := static.NewLayer(files, layerType)
	configDescriptor, configErr := partial.Descriptor(config)
	layerDescriptor, layerErr := partial.Descriptor(layer)
	if err := errors.Join(configErr, layerErr); err != nil {
		return nil, nil, err
	}
	manifest, err := json.Marshal(v1.Manifest{
		SchemaVersion: 2,
		MediaType:     types.OCIManifestSchema1,
		Config:        *configDescriptor,
		Layers:        []v1.Descriptor{*layerDescriptor},
		Annotations:   map[string]string{contentAnnotation: content.Hash.String()},
	})
	return &artifact{manifest}, []v1.Layer{config, layer}, err
}

// archive returns the files as a gzipped tar, in git's order.
func archive(content *model.Dir) ([]byte, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	files := tar.NewWriter(zipped)
	var data []byte
	err := (*model.Dir)(nil).Changes(content, func(path string, _, blob *model.Blob) (err error) {
		if !fs.ValidPath(path) {
			return fmt.Errorf("the output has a file at %q, which cannot be unpacked", path)
		}
		data, err = blob.Append(data[:0])
		if err != nil {
			return err
		}
		header := &tar.Header{Name: path, Size: int64(len(data)), Mode: 0o644, ModTime: time.Unix(0, 0)}
		if err := files.WriteHeader(header); err != nil {
			return err
		}
		_, err = files.Write(data)
		return err
	})
	if err != nil {
		return nil, err
	}
	err = errors.Join(files.Close(), zipped.Close())
	return packed.Bytes(), err
}
