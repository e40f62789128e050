package pace

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/fleetc/fleetc/compiler/internal/bind"
	"github.com/fleetc/fleetc/compiler/internal/read"
	"github.com/fleetc/fleetc/model"
)

// contentHash names what each cluster is to get. It is short enough to read, and too long
// for anyone to find other content that an approval would fit.
func contentHash(deliveries []*model.Delivery) string {
	sum := sha256.New()
	for _, d := range deliveries {
		var lines []string
		for _, v := range d.Variants {
			lines = append(lines, fmt.Sprintln(v.Clusters.Names(), v.Blob.Hash))
		}
		slices.Sort(lines)
		_, _ = fmt.Fprintln(sum, d.ID, lines) // a hash takes all that is written
	}
	// The letter keeps YAML from reading it as a number.
	return "c" + hex.EncodeToString(sum.Sum(nil))[:19]
}

// passGate returns "" if the gate is open, and otherwise notes what would open it. One
// that has been passed stays open.
func (s *step) passGate(r *run, closed *bool, gate model.StageApproval) (waitsFor string) {
	if !*closed {
		return ""
	}
	var spent bool
	for _, approval := range r.spec.Approvals {
		content := s.contentOf(approval)
		approval.Content = gate.Content
		if approval.StageApproval == gate && content == gate.Content {
			*closed = false
			return ""
		}
		spent = spent || approval.StageApproval == gate
	}
	name, document := r.spec.Request(gate)
	r.status.Gate = &gate
	r.status.Approval = document
	if spent && !r.isRelease() {
		return "the approval " + name + " (the one in the sources was for other content)"
	}
	return "the approval " + name
}

func (s *step) contentOf(approval bind.Approval) string {
	if approval.Content != "" {
		return approval.Content
	}
	if content, bound := s.approved[approval.Document]; bound {
		return content
	}
	return s.in.Previous.Lock.Approved[approval.Document]
}

// bindRequests binds each new request that names no content, as a hub's do not, to what its
// run delivers. A release takes no such request, since it has the same name each time.
func (s *step) bindRequests(r *run) {
	for _, approval := range r.spec.Approvals {
		if s.contentOf(approval) != "" || approval.Document == (model.ID{}) {
			continue
		}
		if s.approved == nil {
			s.approved = map[model.ID]string{}
		}
		s.approved[approval.Document] = r.record.Content
	}
}

// boundRequests returns what the lock has of the requests that are still in the sources.
func boundRequests(in *read.Inputs) map[model.ID]string {
	bound := map[model.ID]string{}
	for id, content := range in.Previous.Lock.Approved {
		if _, found := slices.BinarySearchFunc(in.Catalog.KubeFleet, id, (*model.Object).Compare); found {
			bound[id] = content
		}
	}
	return bound
}
