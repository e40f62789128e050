package apps

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/value/pointer"
	"github.com/fleetc/fleetc/model"
)

// certificatesIn returns those of a text in PEM, which may be in base64 in turn.
func certificatesIn(text string) (found []*x509.Certificate) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		data = []byte(text)
	}
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			found = append(found, certificate)
		}
	}
	return found
}

func holdsCertificate(o *model.Object) bool {
	return slices.ContainsFunc(o.MadeUp, func(m model.MadeUp) bool { return len(certificatesIn(pointer.Get(o.Root, m.Path).Text)) > 0 })
}

// A chain sorts the certificates that a build has just made for a cluster.
type chain struct {
	replaced []issued // by ones that the cluster has
	added    []issued
}

type issued struct {
	certificate *x509.Certificate
	in          *madeUpField
}

// add takes note of a field, given the text that it is to be delivered with.
func (c *chain) add(f *madeUpField, text string) {
	delivered := certificatesIn(text)
	for _, fresh := range certificatesIn(pointer.Get(f.object.Root, f.Path).Text) {
		if slices.ContainsFunc(delivered, fresh.Equal) {
			c.added = append(c.added, issued{fresh, f})
		} else {
			c.replaced = append(c.replaced, issued{fresh, f})
		}
	}
}

// broken returns two fields of which one signs the other, where the first is new and the
// second is kept. They would no longer fit, and no client would trust the server.
func (c *chain) broken() (added, kept *madeUpField) {
	for _, a := range c.added {
		for _, r := range c.replaced {
			if a.certificate.CheckSignatureFrom(r.certificate) == nil || r.certificate.CheckSignatureFrom(a.certificate) == nil {
				return a.in, r.in
			}
		}
	}
	return nil, nil
}
