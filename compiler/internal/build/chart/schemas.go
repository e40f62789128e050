package chart

import (
	"errors"
	"regexp"
	"sync"

	"github.com/fleetc/fleetc/compiler/internal/build/cache"
	"github.com/fleetc/fleetc/compiler/internal/build/chart/helm"
	"github.com/fleetc/fleetc/compiler/internal/build/vendored"
	"github.com/fleetc/fleetc/model"
)

var (
	reference = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"\$(?:ref|dynamicRef|recursiveRef|schema)"\s*:\s*"([^#"][^"]*)`)
	})
	// draft matches the drafts of JSON Schema, which the validator has built in.
	draft = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^https?://json-schema\.org/(draft-0[467]/|draft/2019-09/|draft/2020-12/)?schema#?$`)
	})
)

// mayReferOutside spares most schemas being compiled by a run that finds all in the cache.
func mayReferOutside(schema []byte) bool {
	for _, match := range reference().FindAllSubmatch(schema, -1) {
		if !draft().Match(match[1]) {
			return true
		}
	}
	return false
}

// gatherSchemas reads the vendored copies of what a schema refers to, and adds them to
// the chart's key. Other faults of the schema count only if its subchart is turned on.
func (c *Chart) gatherSchemas(schema file, key *cache.Key, diags *model.Diagnostics) {
	if !mayReferOutside(schema.data) {
		return
	}
	at := c.repo.Start(schema.path)
	_, _ = helm.CompileSchema(schema.data, func(url string) ([]byte, error) {
		copied, ok := c.library.Copies.Find(c.repo, vendored.Remote{URL: url}, at, diags)
		if !ok {
			return nil, errors.ErrUnsupported
		}
		data, err := c.repo.Read(copied)
		if err != nil {
			c.repo.Report(at, copied, err, diags)
		}
		c.schemas[url] = data
		key.String(url).Bytes(data)
		return data, err
	})
}
