package recorded

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/yaml"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/golden/internal/expect"
	"github.com/fleetc/fleetc/model"
)

func differenceFile(name string) string { return filepath.Join("differences", path.Base(name)+".diff") }

// checkDifference holds each step of a listed case to its recording, as changed by the
// case's file in differences/. Up to the listed step, fleetc must do as the hub.
func checkDifference(t *testing.T, name string, steps []step, listed string) {
	number, code, _ := strings.Cut(listed, " ")
	first := must(strconv.Atoi(number))(t)
	var account strings.Builder
	var previous *model.Tree
	for i, s := range steps {
		plan, err := compiler.Compile(t.Context(), s.sources, previous, s.options)
		if err != nil && !errors.Is(err, compiler.ErrFailed) {
			t.Fatal(err)
		}
		difference := describeDifference(t, s.want, plan)
		switch {
		case i+1 < first && difference != "":
			t.Errorf("step %d differs already:\n%s", i+1, difference)
		case i+1 == first && difference == "":
			t.Error("fleetc does as the hub: take the case out of differences.txt and the manual")
		case i+1 == first && code != "" && !warns(plan, code):
			t.Errorf("there is no warning[%s] among %v", code, plan.Diagnostics)
		}
		account.WriteString(section(fmt.Sprint("step ", i+1), difference))
		if plan.Tree == nil {
			continue
		}
		previous = plan.Tree
		again := must(compiler.Compile(t.Context(), s.sources, plan.Tree, s.options))(t)
		if later := describeDifference(t, s.want, again); later != difference {
			account.WriteString(section(fmt.Sprint("step ", i+1, ", rendered again"), later))
		} else {
			expect.Settled(t, plan.Tree, again.Tree)
		}
	}
	expect.File(t, differenceFile(name), []byte(account.String()))
}

func section(title, difference string) string {
	if difference == "" {
		return "=== " + title + ": as the hub\n"
	}
	return "=== " + title + ": -hub +fleetc\n" + difference
}

// describeDifference returns all that sets a plan apart from a recording, or "".
func describeDifference(t *testing.T, hub recording, plan *model.Plan) string {
	var text strings.Builder
	var objects map[string]object
	outcome := "refused: " + errorsOf(plan)
	if plan.Tree != nil {
		outcome = "placed"
		if warns(plan, "unfulfilled") {
			outcome = "unfulfilled"
		}
		outcome = strings.TrimSpace(outcome + " " + reasonOf(plan))
		objects = delivered(t, plan.Tree)
	}
	if recorded := strings.TrimSpace(hub.Outcome + " " + hub.Reason); recorded != outcome {
		fmt.Fprintf(&text, "-%s\n+%s\n", recorded, outcome)
	}
	recorded := hub.objects()
	either := maps.Clone(recorded)
	maps.Copy(either, objects)
	for _, key := range slices.Sorted(maps.Keys(either)) {
		before := spell(t, recorded[key])
		after := spell(t, objects[key])
		if before != after {
			_, hunks, _ := strings.Cut(udiff.Unified("hub", "fleetc", before, after), "+++ fleetc\n")
			fmt.Fprintf(&text, "--- %s\n%s", strings.Join(strings.Fields(key), " "), hunks)
		}
	}
	return text.String()
}

func spell(t *testing.T, o object) string {
	if o == nil {
		return ""
	}
	return string(must(yaml.Marshal(o))(t))
}

func TestEachDifferenceIsListedAndRecorded(t *testing.T) {
	var want []string
	for name := range readList(t, "differences.txt") {
		want = append(want, differenceFile(name))
		if cases, _ := filepath.Glob(name + ".txtar"); len(cases) == 0 {
			t.Errorf("differences.txt lists %s, which is no case", name)
		}
	}
	for _, file := range must(filepath.Glob("differences/*"))(t) {
		if !slices.Contains(want, file) {
			t.Errorf("%s belongs to no line of differences.txt", file)
		}
	}
}
