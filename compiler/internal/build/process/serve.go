package process

import (
	"embed"
	"encoding/gob"
	"fmt"
	"net/http"
	"os"
)

const greeting = "fleetc's worker is ready\n"

// Is reports whether this process was started as a worker of the role. A program
// that imports package source has no call of ours in its main, so ask in an init.
func (r Role) Is() bool { return len(os.Args) == 2 && os.Args[1] == r.argument() }

// Serve answers the requests of [Worker.Ask], one at a time. It does not return.
func Serve[Request, Reply any](answer func(*Request) *Reply) {
	stdin := keepToOneCore()

	// A job carries all that it may read. Should a URL slip through, it is not fetched.
	http.DefaultTransport = http.NewFileTransportFS(embed.FS{})

	fmt.Print(greeting)
	replies := gob.NewEncoder(os.Stdout)
	requests := make(chan *Request)
	go func() {
		for request := range requests {
			if err := replies.Encode(answer(request)); err != nil {
				panic(err)
			}
		}
	}()
	// Stdin ends if the parent dies, even during a job.
	for decoder := gob.NewDecoder(stdin); ; {
		request := new(Request)
		if decoder.Decode(request) != nil {
			os.Exit(0)
		}
		requests <- request
	}
}
