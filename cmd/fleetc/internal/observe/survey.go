package observe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/fleetc/fleetc/model"
)

// A Survey is what a cluster says of itself.
type Survey struct {
	// Reached is set if the API server answered, and Down if it seems that it cannot,
	// or if none of its nodes is ready. With neither, the fault lies on this machine.
	Reached, Down bool
	Version       string          // as in "1.34.3"
	Allocatable   model.Resources // of the nodes that take pods; nil if there is none
	Err           error           // why something is missing
}

// ownFault matches what kubectl says of a wrong kubeconfig or wrong credentials.
var ownFault = regexp.MustCompile(`(?i)context .*(does not exist|not found)|unauthorized|forbidden|logged in|` +
	`credentials|x509|invalid configuration|error loading config`)

// SurveyAll asks each target for its version and its nodes.
func SurveyAll(ctx context.Context, opts Options, targets []Target) []Survey {
	surveys := make([]Survey, len(targets))
	opts.each(ctx, len(targets), func(ctx context.Context, i int) {
		cache, err := os.MkdirTemp("", "fleetc-kubectl-")
		if err != nil {
			surveys[i].Err = err
			return
		}
		defer os.RemoveAll(cache)
		k := kubectl{cmp.Or(opts.kubectl, "kubectl"), cmp.Or(targets[i].Context, targets[i].Cluster), cache}
		surveys[i] = k.survey(ctx)
	})
	return surveys
}

func (k kubectl) survey(ctx context.Context) (s Survey) {
	output, err := k.run(ctx, nil, "get", "--raw=/version")
	if err != nil {
		failed, ran := errors.AsType[*kubectlError](err)
		unanswered := ran && !ownFault.MatchString(failed.stderr)
		return Survey{Down: unanswered || ctx.Err() != nil, Err: err}
	}
	var server struct{ GitVersion string }
	if json.Unmarshal(output, &server) != nil {
		return Survey{Err: errors.New("/version did not answer with a version")}
	}
	s.Reached = true
	if v, err := version.ParseGeneric(server.GitVersion); err == nil {
		s.Version = fmt.Sprintf("%d.%d.%d", v.Major(), v.Minor(), v.Patch())
	}

	output, s.Err = k.run(ctx, nil, "get", "nodes", "--output=json")
	if s.Err != nil {
		return s
	}
	var nodes struct{ Items []node }
	if json.Unmarshal(output, &nodes) != nil {
		s.Err = errors.New("kubectl did not print a list of nodes")
		return s
	}
	s.Down = len(nodes.Items) > 0 && !slices.ContainsFunc(nodes.Items, node.ready)
	s.Allocatable = sumAllocatable(nodes.Items)
	return s
}

type node struct {
	Spec   struct{ Unschedulable bool }
	Status struct {
		Allocatable model.Resources
		Conditions  []nodeCondition
	}
}

type nodeCondition struct{ Type, Status string }

func (n node) ready() bool {
	return slices.Contains(n.Status.Conditions, nodeCondition{"Ready", "True"})
}

func sumAllocatable(nodes []node) (sum model.Resources) {
	for _, n := range nodes {
		if !n.ready() || n.Spec.Unschedulable {
			continue
		}
		if sum == nil {
			sum = model.Resources{}
		}
		for name, amount := range n.Status.Allocatable {
			// The name is written into the inventory as it is.
			if !amount.IsZero() && len(validation.IsQualifiedName(name)) == 0 {
				amount.Add(sum[name])
				sum[name] = amount
			}
		}
	}
	return sum
}
