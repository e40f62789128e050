package kustomize

import (
	"log"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestContain(t *testing.T) {
	var others strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&others)

	logged, err := contain(false, func() error {
		log.Print("chatter")
		done := make(chan struct{})
		go func() {
			defer close(done)
			log.Print("another goroutine")
		}()
		<-done
		log.Fatal("the end")
		return nil
	})
	if diff := cmp.Diff([]string{"chatter"}, logged); diff != "" {
		t.Errorf("logged (-want +got):\n%s", diff)
	}
	if err == nil || err.Error() != "kustomize crashed: the end" {
		t.Errorf("log.Fatal gave the error %v", err)
	}
	log.Print("afterwards")
	if got := others.String(); strings.Count(got, "\n") != 2 || !strings.Contains(got, "another goroutine") {
		t.Errorf("the program's own log holds %q", got)
	}
}
