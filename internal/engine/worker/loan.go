package worker

import (
	"context"
	"slices"
	"time"
)

// SpareAfter is how long a pool must have had room before it lends a worker. Under a backlog it never has.
const SpareAfter = 250 * time.Millisecond

// Loan is a spare worker that helps with another worker's file.
type Loan struct {
	*Worker
	// Context is for the worker's calls. It ends when a new file needs the worker, so that no file waits for a loan.
	Context context.Context

	pool   *Pool
	recall context.CancelCauseFunc
}

// Borrow returns nil unless a worker is spare. The caller must release the loan.
func (pool *Pool) Borrow(ctx context.Context) *Loan {
	loan := &Loan{pool: pool}
	loan.Context, loan.recall = context.WithCancelCause(ctx)
	if !pool.lend(loan) {
		loan.recall(nil)
		return nil
	}
	p, err := pool.ready(loan.Context)
	if err != nil {
		loan.end()
		pool.freeSlot()
		return nil
	}
	loan.Worker = &Worker{p}
	return loan
}

func (pool *Pool) lend(loan *Loan) bool {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if time.Since(pool.fullAt) < SpareAfter || !pool.trySlot() {
		return false
	}
	pool.loans = append(pool.loans, loan)
	return true
}

// slotOrRecall takes a free slot. If there is none, it ends the newest loan, which has the least work to lose.
func (pool *Pool) slotOrRecall() bool {
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if pool.trySlot() {
		return true
	}
	pool.fullAt = time.Now()
	if last := len(pool.loans) - 1; last >= 0 {
		pool.loans[last].recall(errRecycled)
		pool.loans = pool.loans[:last]
	}
	return false
}

// Release gives the worker back.
func (l *Loan) Release() {
	l.end()
	l.Worker.Release()
}

func (l *Loan) end() {
	l.recall(nil)
	l.pool.mu.Lock()
	defer l.pool.mu.Unlock()
	l.pool.loans = slices.DeleteFunc(l.pool.loans, func(other *Loan) bool { return other == l })
}
