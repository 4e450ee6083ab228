package child

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"
)

// ErrLocked means that another process still held a folder when the wait for it ended.
var ErrLocked = errors.New("another process is using it")

// LockDir makes dir if need be and locks it, waiting until ctx ends. The lock lasts until the file is closed by this
// process and by every child that inherited it, so it never outlives its holders.
func LockDir(ctx context.Context, dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for began := time.Now(); ; {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if errors.Is(err, syscall.EWOULDBLOCK) {
			select {
			case <-time.After(pollInterval(began)):
				continue
			case <-ctx.Done():
				err = ErrLocked
			}
		}
		file.Close()
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
}
