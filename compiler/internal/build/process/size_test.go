package process

import (
	"testing"
	"testing/fstest"
)

func TestPoolSize(t *testing.T) {
	const host = "MemTotal:       16777216 kB\nMemFree: 1 kB\n"
	for _, tt := range []struct {
		name, host, container string
		cores, want           int
	}{
		{"memory is unknown", "", "", 64, 64},
		{"few cores", host, "max\n", 4, 4},
		{"the host has little memory", host, "max\n", 64, 16},
		{"the container has less", host, "2147483648\n", 64, 2},
		{"there is always one", host, "268435456\n", 64, 1},
	} {
		system := fstest.MapFS{"proc/meminfo": {Data: []byte(tt.host)}, "sys/fs/cgroup/memory.max": {Data: []byte(tt.container)}}
		if got := poolSize(tt.cores, system); got != tt.want {
			t.Errorf("%s: got %d workers, want %d", tt.name, got, tt.want)
		}
	}
}
