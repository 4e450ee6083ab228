package cli

import (
	"cmp"
	"context"
	"iter"

	"golang.org/x/sync/errgroup"
)

// inParallel does up to limit items at once, and takes no more after the first error.
func inParallel[Item any](ctx context.Context, limit int, items iter.Seq[Item], do func(context.Context, Item) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for item := range items {
		if running.Err() != nil {
			break
		}
		group.Go(func() error { return do(running, item) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
