package cli

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/docmill/docmill/client"
)

const (
	redrawEvery = 100 * time.Millisecond
	// logEvery is how often progress is written where there is no terminal to redraw.
	logEvery  = 10 * time.Second
	barWidth  = 24
	eraseLine = "\r\x1b[K"
)

// progress keeps a line of progress at the foot of stderr.
type progress struct {
	mu       sync.Mutex
	terminal bool
	// said holds the notes that have been written.
	said map[string]bool
	// line is what stands on the terminal.
	line    string
	stop    chan struct{}
	stopped sync.WaitGroup
}

// showProgress draws what describe returns until close. describe runs under the lock that update and above hold.
func showProgress(describe func() (share float64, text string)) *progress {
	p := &progress{terminal: terminalWidth() > 0, said: map[string]bool{}, stop: make(chan struct{})}
	interval := logEvery
	if p.terminal {
		interval = redrawEvery
	}
	p.stopped.Go(func() {
		for {
			select {
			case <-p.stop:
				return
			case <-time.After(interval):
				p.above(func() { p.set(describe()) })
			}
		}
	})
	return p
}

// terminalWidth is 0 unless stderr is a terminal that can redraw a line.
func terminalWidth() int {
	size, err := unix.IoctlGetWinsize(unix.Stderr, unix.TIOCGWINSZ)
	switch {
	case err != nil || os.Getenv("TERM") == "dumb":
		return 0
	case size.Col == 0:
		return 80
	default:
		return int(size.Col)
	}
}

// set leaves out the bar if share is negative, which means that the total is unknown.
func (p *progress) set(share float64, text string) {
	if !p.terminal {
		note("%s", text)
		return
	}
	if share >= 0 {
		filled := int(min(share, 1) * barWidth)
		text = "[" + strings.Repeat("=", filled) + strings.Repeat(" ", barWidth-filled) + "] " + text
	}
	p.line = fmt.Sprintf("%.*s", max(terminalWidth()-1, 0), text)
}

// update changes what describe reads.
func (p *progress) update(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do()
}

// above runs do, alone and with the line out of its way.
func (p *progress) above(do func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal {
		fmt.Fprint(os.Stderr, eraseLine)
		defer func() { fmt.Fprint(os.Stderr, p.line) }()
	}
	do()
}

// note writes each line once.
func (p *progress) note(format string, args ...any) {
	p.above(func() {
		if line := fmt.Sprintf(format, args...); !p.said[line] {
			p.said[line] = true
			note("%s", line)
		}
	})
}

// noteHeldLanes says why nothing may be moving. That is a courtesy, so it may fail.
func (p *progress) noteHeldLanes(ctx context.Context, api *client.Client) {
	lanes, _ := api.Lanes(ctx)
	for _, lane := range lanes {
		if held := heldBecause(lane); held != "" {
			p.note("%s", held)
		}
	}
}

func (p *progress) close() {
	close(p.stop)
	p.stopped.Wait()
	p.above(func() { p.line = "" })
}
