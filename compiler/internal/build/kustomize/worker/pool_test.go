package worker

import (
	"strings"
	"testing"
)

func TestPoolOutlivesItsWorkers(t *testing.T) {
	job := &Job{
		Top:            "app",
		Kustomizations: map[string][]byte{"app": []byte("bases: [a.yaml]\nnamePrefix: x-\n")},
		Files:          map[string][]byte{"app/a.yaml": []byte("{apiVersion: v1, kind: Pod, metadata: {name: a}}\n")},
	}
	var pool Pool
	defer pool.Close()
	build := func() string {
		data, err := pool.Run(t.Context(), job)
		if err != nil {
			return err.Error()
		}
		return Decode(data).Objects[0].Root.Get("metadata", "name").Text
	}
	if got := build(); got != "x-a" {
		t.Fatalf("the first build gave %q", got)
	}
	if err := pool.idle[0].cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if got := build(); !strings.HasPrefix(got, crashed) {
		t.Errorf("a dead worker gave %q", got)
	}
	if got := build(); got != "x-a" {
		t.Errorf("the next worker gave %q", got)
	}
}
