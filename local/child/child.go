// Package child runs processes that cannot outlive their parent.
package child

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// Process is a running child, in a process group of its own so that a terminal's Ctrl-C reaches only the parent.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
	err  error
}

// Start runs cmd. When this process dies, by kill -9 too, the child gets cmd's Pdeathsig, or SIGKILL if it has none.
func Start(cmd *exec.Cmd) (*Process, error) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	if cmd.SysProcAttr.Pdeathsig == 0 {
		cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	}
	cmd.SysProcAttr.Setpgid = true
	// A grandchild that still holds the output pipe must not hide the child's death.
	cmd.WaitDelay = 200 * time.Millisecond

	p := &Process{cmd: cmd, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The kernel sends Pdeathsig when the thread that forked ends, so that thread is kept until the child is gone.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			close(p.done)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// Pid is the child's process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Done is closed once the child has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait blocks until the child has ended, and says how.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Stop sends signal, then SIGKILL after grace, and returns once the child has ended.
func (p *Process) Stop(signal syscall.Signal, grace time.Duration) {
	// Signalling fails only when the child has already ended. SIGCONT lets a frozen one act on the signal.
	_ = p.cmd.Process.Signal(signal)
	_ = p.cmd.Process.Signal(syscall.SIGCONT)
	defer time.AfterFunc(grace, func() { _ = p.cmd.Process.Kill() }).Stop()
	<-p.done
}

// Kill ends the child at once.
func (p *Process) Kill() { p.Stop(syscall.SIGKILL, 0) }

// Await polls ready until it holds. It fails if the child or ctx ends first.
func (p *Process) Await(ctx context.Context, ready func() bool) error {
	for began := time.Now(); !ready(); {
		select {
		case <-p.done:
			return fmt.Errorf("it ended before it was ready (%s)", p.cmd.ProcessState)
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollInterval(began)):
		}
	}
	return nil
}

// pollInterval adds about a twentieth to a wait, however long the wait turns out to be.
func pollInterval(began time.Time) time.Duration {
	return min(2*time.Millisecond+time.Since(began)/20, 250*time.Millisecond)
}
