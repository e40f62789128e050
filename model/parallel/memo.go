package parallel

import "sync"

// A Memo computes the value for each key once, however many goroutines ask. The
// zero Memo is ready for use.
type Memo[K comparable, V any] struct{ entries sync.Map }

// Get returns the value for key, from compute if nobody has asked for it before.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	entry, known := m.entries.Load(key)
	if !known {
		entry, _ = m.entries.LoadOrStore(key, sync.OnceValue(compute))
	}
	return entry.(func() V)()
}
