//go:build unix

package cache

import (
	"io/fs"
	"os"
	"sync"
	"syscall"
)

var user = sync.OnceValue(os.Geteuid)

func isOwn(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == user()
}
