package knative

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/docmill/docmill/local/child"
	"github.com/docmill/docmill/local/port"
)

const (
	loopback = "127.0.0.1"
	// stopGrace is how long a function has between SIGTERM and SIGKILL.
	stopGrace = 30 * time.Second
)

// process is one run of a function.
type process struct {
	*child.Process
	url       string
	transport *http.Transport
	ready     chan struct{}
	// alive ends with the cause of the exit.
	alive context.Context
	// stopping spares a function that drains, and so has closed its port, the liveness probe's verdict.
	stopping atomic.Bool
}

func startProcess(argv, env []string, output io.Writer) (*process, error) {
	reserved, err := port.Reserve(port.Loopback(0))
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = slices.Concat(env, []string{fmt.Sprint("PORT=", reserved.Addr.Port())})
	cmd.Stdout, cmd.Stderr = output, output
	started, err := child.Start(cmd)
	if err != nil {
		reserved.Release()
		return nil, err
	}
	alive, exited := context.WithCancelCause(context.Background())
	p := &process{Process: started, url: "http://" + reserved.Addr.String(), transport: newTransport(), ready: make(chan struct{}), alive: alive}
	go func() {
		defer reserved.Release()
		defer p.transport.CloseIdleConnections()
		exited(cmp.Or(p.Wait(), errors.New("exit status 0")))
	}()
	return p, nil
}

// passes applies Kubernetes' rules. With no path, as with no probe, any answer will do.
func (p *process) passes(check probe) bool {
	ctx, cancel := context.WithTimeout(p.alive, time.Duration(cmp.Or(check.TimeoutSeconds, 1))*time.Second)
	defer cancel()
	status := exchange(ctx, p.transport, http.MethodGet, p.url+check.HTTPGet.Path, request{}).status
	return status != 0 && (status < http.StatusBadRequest || check.HTTPGet.Path == "")
}

func (p *process) awaitReadiness(check probe) {
	if p.Await(p.alive, func() bool { return p.passes(check) }) == nil {
		close(p.ready)
	}
}

func (p *process) wasReady() bool {
	select {
	case <-p.ready:
		return true
	default:
		return false
	}
}

// failsLiveness returns when the process ends, or when the probe has failed too often in a row.
func (p *process) failsLiveness(check probe) bool {
	if check.HTTPGet.Path == "" {
		return false
	}
	period := time.Duration(cmp.Or(check.PeriodSeconds, 10)) * time.Second
	next := time.NewTimer(time.Duration(check.InitialDelaySeconds)*time.Second + period)
	defer next.Stop()
	for failures := 0; failures < cmp.Or(check.FailureThreshold, 3); {
		select {
		case <-p.alive.Done():
			return false
		case <-next.C:
		}
		next.Reset(period)
		if failures++; p.passes(check) {
			failures = 0
		}
	}
	return p.alive.Err() == nil && !p.stopping.Load()
}

// stop lets the function drain (S6), and returns when it has ended.
func (p *process) stop() {
	p.stopping.Store(true)
	// A server's shutdown waits for connections that were opened and never used.
	p.transport.CloseIdleConnections()
	p.Stop(syscall.SIGTERM, stopGrace)
}
