package worker_test

import (
	"path/filepath"
	"testing"

	"github.com/docmill/docmill/internal/engine/worker"
)

func TestOnlyASpareWorkerIsLentAndANewFileTakesItBack(t *testing.T) {
	pool, dir := newPool(t, worker.Options{Size: 2})
	acquire(t, pool)
	loan := pool.Borrow(t.Context())
	if loan == nil || pool.Borrow(t.Context()) != nil {
		t.Fatal("the pool must lend its one spare worker, and no more")
	}
	marker, ended := filepath.Join(dir, "hanging"), make(chan error)
	go func() {
		_, err := hang.Call(loan.Context, loan.Worker, marker)
		loan.Release()
		ended <- err
	}()
	eventually(t, "the lent worker hangs", func() bool { return exists(marker) })

	if got := call(t, echo, acquire(t, pool), "next"); got != "next" {
		t.Errorf("the new file got %q", got)
	}
	if err, stats := <-ended, pool.Stats(); err == nil || stats.Recycled != 1 || stats.Killed != 0 {
		t.Errorf("the loan ended with %v, and the pool is at %+v", err, stats)
	}
}
