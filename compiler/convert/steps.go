package convert

import (
	"fmt"
	"regexp"
	"strings"
)

// The steps that all imports have. A step is a sentence, and then a command on each line.

const publishStep = "Commit and push these files, and publish the output:\n" +
	"fleetc render --branch rendered --push"

func bootstrapStep(flags string) string {
	return "Point the cluster's agent at the output. It adopts the objects that are there:\n" +
		"fleetc bootstrap flux --branch rendered --cluster NAME" + flags + " | " + kubectl + " apply -f -"
}

// Every command names its cluster, since the current context may be any.
const kubectl = "kubectl --context NAME"

// releaseFromArgoCD avoids kubectl delete, which takes the workloads along even with
// --cascade=false if the Application has Argo CD's finalizer.
const releaseFromArgoCD = "Under Argo CD, work from the top, since a parent restores what is below it. " +
	"First take PreDelete and PostDelete hooks out of the overlays: they would run. " +
	"On an ApplicationSet, set preserveResourcesOnDeletion and take any finalizer out of its template; " +
	"delete it only when none of its Applications has a finalizer left. " +
	"Delete any other Application with this, and never with kubectl:\n" +
	"argocd app delete APPLICATION --cascade=false"

func describeSteps(steps []string) string {
	text := "To hand the clusters over without a prune:\n"
	for i, step := range steps {
		text += fmt.Sprintf("  %d. %s\n", i+1, strings.ReplaceAll(step, "\n", "\n       "))
	}
	return text
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// shellWord quotes a name from the user's files for a command that they will paste.
func shellWord(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
