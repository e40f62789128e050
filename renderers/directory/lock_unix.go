//go:build unix

package directory

import (
	"errors"
	"os"
	"syscall"
)

// tryLock locks the folder itself, so that there is no lock file to leave
// behind. unlock is nil if the caller should try again.
func tryLock(path string, exclusive bool) (unlock func(), err error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	how := syscall.LOCK_SH
	if exclusive {
		how = syscall.LOCK_EX
	}
	err = syscall.Flock(int(folder.Fd()), how|syscall.LOCK_NB)
	if err == nil && isAt(folder, path) {
		return func() { folder.Close() }, nil
	}
	folder.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR) {
		return nil, nil
	}
	return nil, err
}

// isAt reports whether path still names the open folder, which its last holder
// may have removed.
func isAt(folder *os.File, path string) bool {
	held, heldErr := folder.Stat()
	named, namedErr := os.Stat(path)
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}
