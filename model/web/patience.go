package web

import (
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"
)

// longestWait is the longest Retry-After that is waited for.
const longestWait = 5 * time.Minute

// A Patient transport holds all requests back for as long as a Retry-After asks.
// To try one again is for its caller.
type Patient struct {
	Inner http.RoundTripper

	mutex  sync.Mutex
	resume time.Time
}

// RoundTrip implements http.RoundTripper.
func (t *Patient) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := t.wait(request); err != nil {
		if request.Body != nil {
			_ = request.Body.Close() // a RoundTripper must, and err says more
		}
		return nil, err
	}
	response, err := t.Inner.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode == http.StatusServiceUnavailable {
		t.postpone(retryTime(response.Header.Get("Retry-After")))
	}
	return response, nil
}

func (t *Patient) wait(request *http.Request) error {
	t.mutex.Lock()
	left := time.Until(t.resume)
	t.mutex.Unlock()
	if left > longestWait {
		return fmt.Errorf("the server limits requests, and asks for a wait of %s", left.Round(time.Second))
	}
	select {
	case <-time.After(left):
		return nil
	case <-request.Context().Done():
		return request.Context().Err()
	}
}

func (t *Patient) postpone(until time.Time) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if until.After(t.resume) {
		t.resume = until
	}
}

// retryTime reads a Retry-After, which is seconds or a date. Anything else is the zero time.
func retryTime(header string) time.Time {
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		return time.Now().Add(time.Duration(seconds) * time.Second)
	}
	date, _ := http.ParseTime(header)
	return date
}
