package process

import (
	"context"
	"errors"
	"log"
	"strings"
	"testing"
	"time"
)

const echo Role = "echo"

func init() {
	if !echo.Is() {
		return
	}
	log.SetFlags(0)
	Serve(func(request *string) *string {
		switch *request {
		case "exit":
			log.Fatal("giving up")
		case "panic":
			panic("a bug")
		case "hang":
			time.Sleep(time.Hour)
		}
		return new(strings.ToUpper(*request))
	})
}

func TestPoolOutlivesItsWorkers(t *testing.T) {
	var pool Pool
	defer pool.Close()
	for _, tt := range []struct{ request, want string }{
		{"a", "A"}, {"exit", "giving up"}, {"b", "B"}, {"panic", "panic: a bug"}, {"hang", "stopped"}, {"c", "C"},
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		var got string
		err := pool.Use(ctx, echo, func(w *Worker) error {
			if tt.request == "hang" {
				cancel(errors.New("stopped"))
			}
			return w.Ask(ctx, tt.request, &got)
		})
		cancel(nil)
		if err != nil {
			got = err.Error()
		}
		if got != tt.want {
			t.Errorf("%s gave %q, want %q", tt.request, got, tt.want)
		}
	}
}
