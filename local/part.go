package local

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/docmill/docmill/local/child"
)

// A part that dies is started again at once; only one that keeps dying young has to wait.
const (
	young        = 2 * time.Second
	restartPause = 100 * time.Millisecond
	longestPause = 2 * time.Second
)

// part is one supervised process.
type part struct {
	name   string
	folder *folder
	log    *slog.Logger
	launch func(context.Context) (*child.Process, error)
	// settle returns once the first process is of use to the parts that come after it.
	settle func(context.Context, *child.Process) error
	signal syscall.Signal
	grace  time.Duration

	cancel context.CancelFunc
	gone   chan struct{}
}

// start returns once the part is ready. If its first process fails, the cause is in the settings: it is not tried again.
func (p *part) start(ctx context.Context) error {
	process, err := p.spawn(ctx)
	if err == nil {
		if err = p.settle(ctx, process); err != nil {
			process.Stop(p.signal, time.Second)
			os.Remove(p.folder.path(p.pidFile()))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot start %s: %w", p.name, err)
	}
	ctx, p.cancel = context.WithCancel(context.WithoutCancel(ctx))
	p.gone = make(chan struct{})
	go p.supervise(ctx, process)
	return nil
}

func (p *part) pidFile() string { return filepath.Join(runDir, p.name+".pid") }

func (p *part) spawn(ctx context.Context) (*child.Process, error) {
	process, err := p.launch(ctx)
	if err != nil {
		return nil, err
	}
	if err := p.folder.replace(p.pidFile(), []byte(strconv.Itoa(process.Pid())+"\n"), false); err != nil {
		p.log.Warn("cannot write a pid file", "error", err)
	}
	return process, nil
}

func (p *part) supervise(ctx context.Context, process *child.Process) {
	defer close(p.gone)
	var pause time.Duration
	for err := error(nil); ; process, err = p.spawn(ctx) {
		began := time.Now()
		if err == nil {
			select {
			case <-process.Done():
			case <-ctx.Done():
				process.Stop(p.signal, p.grace)
			}
			err = process.Wait()
			os.Remove(p.folder.path(p.pidFile()))
		}
		if ctx.Err() != nil {
			return
		}
		p.log.Warn("a part has ended; starting it again", "part", p.name, "cause", err)
		if time.Since(began) > young {
			pause = 0
		}
		select {
		case <-time.After(pause):
			pause = min(2*pause+restartPause, longestPause)
		case <-ctx.Done():
			return
		}
	}
}

// stop returns once the part's process is gone.
func (p *part) stop() {
	if p.cancel != nil {
		p.cancel()
		<-p.gone
	}
}
