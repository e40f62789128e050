package directory

import (
	"context"
	"fmt"
	"os"
	"time"
)

// lock waits for the folder's lock, which the system releases if the process
// dies. The error is fs.ErrNotExist if the folder is, or meanwhile became, absent.
func lock(ctx context.Context, path string, exclusive bool) (unlock func(), err error) {
	for {
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			return nil, fmt.Errorf("the output %s is not a folder", path)
		}
		if unlock, err := tryLock(path, exclusive); err != nil {
			return nil, fmt.Errorf("cannot lock the output folder %s: %w", path, err)
		} else if unlock != nil {
			return unlock, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(20 * time.Millisecond):
		}
	}
}
