package knative

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os/exec"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	loopback = "127.0.0.1"
	// stopGrace is how long a function has between SIGTERM and SIGKILL.
	stopGrace = 30 * time.Second
)

// launcher starts functions' processes.
type launcher struct {
	output io.Writer
	// ports holds those of live processes, which the kernel takes for free until they are bound.
	ports sync.Map
}

// process is one run of a function.
type process struct {
	pid       int
	url       string
	transport *http.Transport
	ready     chan struct{}
	// alive ends with the cause of the exit.
	alive context.Context
}

func (l *launcher) reservePort() (string, error) {
	for {
		listener, err := net.Listen("tcp", loopback+":0")
		if err != nil {
			return "", err
		}
		_, port, err := net.SplitHostPort(listener.Addr().String())
		if err = errors.Join(err, listener.Close()); err != nil {
			return "", err
		}
		if _, taken := l.ports.LoadOrStore(port, true); !taken {
			return port, nil
		}
	}
}

func (l *launcher) start(argv, env []string) (*process, error) {
	port, err := l.reservePort()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = slices.Concat(env, []string{"PORT=" + port})
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = l.output, l.output, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}

	alive, exited := context.WithCancelCause(context.Background())
	p := &process{url: "http://" + loopback + ":" + port, transport: newTransport(), ready: make(chan struct{}), alive: alive}
	started := make(chan error)
	go func() {
		// The death signal follows the thread that forked, so this one is kept for as long as the child lives.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer l.ports.Delete(port)
		err := cmd.Start()
		if err != nil {
			exited(err)
			started <- err
			return
		}
		p.pid = cmd.Process.Pid
		started <- nil
		err = cmd.Wait()
		p.kill() // whatever it left in its group
		p.transport.CloseIdleConnections()
		exited(cmp.Or(err, errors.New("exit status 0")))
	}()
	return p, <-started
}

// signal fails only when there is nothing left to signal.
func (p *process) signal(target int, signal syscall.Signal) {
	if p.alive.Err() == nil {
		_ = syscall.Kill(target, signal)
	}
}

func (p *process) kill() { p.signal(-p.pid, syscall.SIGKILL) }

// stop lets the function drain (S6), and returns when it has ended.
func (p *process) stop() {
	p.signal(p.pid, syscall.SIGTERM)
	p.signal(p.pid, syscall.SIGCONT)
	// A server's shutdown waits for connections that were opened and never used.
	p.transport.CloseIdleConnections()
	if pause(p.alive, stopGrace) {
		p.kill()
	}
	<-p.alive.Done()
}

// passes applies Kubernetes' rules. With no path, as with no probe, any answer will do.
func (p *process) passes(check probe) bool {
	ctx, cancel := context.WithTimeout(p.alive, time.Duration(cmp.Or(check.TimeoutSeconds, 1))*time.Second)
	defer cancel()
	status := exchange(ctx, p.transport, http.MethodGet, p.url+check.HTTPGet.Path, request{}).status
	return status != 0 && (status < http.StatusBadRequest || check.HTTPGet.Path == "")
}

// awaitReadiness asks often at first, because the first result waits for it.
func (p *process) awaitReadiness(check probe) {
	for began := time.Now(); !p.passes(check); {
		if !pause(p.alive, min(2*time.Millisecond+time.Since(began)/20, time.Second)) {
			return
		}
	}
	close(p.ready)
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
	if check.HTTPGet.Path == "" || !pause(p.alive, time.Duration(check.InitialDelaySeconds)*time.Second) {
		return false
	}
	period := time.NewTicker(time.Duration(cmp.Or(check.PeriodSeconds, 10)) * time.Second)
	defer period.Stop()
	for failures := 0; failures < cmp.Or(check.FailureThreshold, 3); {
		select {
		case <-p.alive.Done():
			return false
		case <-period.C:
		}
		if failures++; p.passes(check) {
			failures = 0
		}
	}
	return p.alive.Err() == nil
}
