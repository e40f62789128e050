package process

import (
	"io/fs"
	"strconv"
	"strings"
)

// workerMemory is what a worker may well come to on a large build.
const workerMemory = 512 << 20

// poolSize returns how many workers to run at once: one for each core, as far as half of
// the memory allows. A container often sees all the cores of its host, and little of its memory.
func poolSize(cores int, system fs.FS) int {
	size := int64(cores)
	for _, source := range []struct {
		file string
		word int // which of its words is the limit
		unit int64
	}{
		{"proc/meminfo", 1, 1 << 10},
		{"sys/fs/cgroup/memory.max", 0, 1},
		{"sys/fs/cgroup/memory/memory.limit_in_bytes", 0, 1},
	} {
		data, _ := fs.ReadFile(system, source.file) // only Linux has these, and none has all
		words := strings.Fields(string(data))
		if len(words) <= source.word {
			continue
		}
		if limit, err := strconv.ParseInt(words[source.word], 10, 64); err == nil { // or else it is "max"
			size = min(size, limit*source.unit/2/workerMemory)
		}
	}
	return int(max(size, 1))
}
