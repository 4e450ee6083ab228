package knative

import (
	"slices"
	"sync"

	"github.com/docmill/docmill/task"
)

// overtakes is how many turns in a row a priority may take from lower ones that wait.
const overtakes = 8

// gate admits a fixed number of requests at once: higher priorities first, in order of arrival within one.
// Under a backlog in every lane, one turn in nine passes down a level, so none starves.
type gate struct {
	mu     sync.Mutex
	free   int
	levels []level
}

type level struct {
	priority task.Priority
	waiting  []chan struct{}
	streak   int
}

func newGate(size int) *gate {
	g := &gate{free: size}
	for _, priority := range task.Priorities() {
		g.levels = append(g.levels, level{priority: priority})
	}
	return g
}

// enter joins the queue. The turn comes when the channel is closed, and must be ended by leave.
func (g *gate) enter(priority task.Priority) <-chan struct{} {
	turn := make(chan struct{})
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.free > 0 {
		g.free--
		close(turn)
		return turn
	}
	l := g.level(priority)
	l.waiting = append(l.waiting, turn)
	return turn
}

func (g *gate) level(priority task.Priority) *level {
	return &g.levels[slices.IndexFunc(g.levels, func(l level) bool { return l.priority == priority })]
}

func (g *gate) leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for i := range g.levels {
		l := &g.levels[i]
		contested := slices.ContainsFunc(g.levels[i+1:], func(lower level) bool { return len(lower.waiting) > 0 })
		if len(l.waiting) == 0 || contested && l.streak >= overtakes {
			l.streak = 0
			continue
		}
		if contested {
			l.streak++
		}
		close(l.waiting[0])
		l.waiting = l.waiting[1:]
		return
	}
	g.free++
}
