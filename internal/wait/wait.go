// Package wait is a sleep that a context can end.
package wait

import (
	"context"
	"time"
)

// For sleeps for d, and reports whether ctx is still live.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
