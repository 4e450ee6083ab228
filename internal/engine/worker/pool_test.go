package worker_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/docmill/docmill/internal/config"
	"github.com/docmill/docmill/internal/engine/worker"
	"github.com/docmill/docmill/task"
)

// parentVariable makes the test binary a parent that holds a busy worker, with this folder, until it is killed.
const parentVariable = "WORKER_TEST_PARENT"

func TestMain(m *testing.M) {
	worker.Main()
	if dir := os.Getenv(parentVariable); dir != "" {
		holdBusyWorker(dir)
	}
	os.Exit(m.Run())
}

type none struct{}

type identity struct {
	PID, Releases int
	TempDir       string
	Env           []string
}

var (
	releases int
	hoard    [][]byte

	identify = worker.Define("identify", func(context.Context, none) (identity, error) {
		fmt.Println("engines chatter on stdout")
		worker.OnRelease(func() { releases++ })
		return identity{os.Getpid(), releases, os.TempDir(), os.Environ()}, nil
	})
	echo = worker.Define("echo", func(_ context.Context, text string) (string, error) { return text, nil })
	// spawn leaves a grandchild running.
	spawn = worker.Define("spawn", func(context.Context, none) (int, error) {
		sleep := exec.Command("sleep", "600")
		if err := sleep.Start(); err != nil {
			return 0, err
		}
		return sleep.Process.Pid, nil
	})
	// hang makes the named file, and then never returns.
	hang = worker.Define("hang", func(_ context.Context, marker string) (none, error) {
		if err := os.WriteFile(marker, nil, 0o600); err != nil {
			return none{}, err
		}
		time.Sleep(time.Hour)
		return none{}, nil
	})
	misbehave = worker.Define("misbehave", func(_ context.Context, how string) (none, error) {
		switch how {
		case "refuse":
			return none{}, fmt.Errorf("wrapped: %w", task.Errorf(task.Corrupt, "页 3 is damaged"))
		case "fill the disk":
			return none{}, &os.PathError{Op: "write", Path: "out", Err: syscall.ENOSPC}
		case "panic":
			panic("no such glyph")
		case "panic elsewhere":
			go panic("lost thread")
		case "exit":
			fmt.Fprintln(os.Stderr, "first words\nlast words")
			os.Exit(7)
		case "signal":
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		case "hoard":
			for range 200 {
				hoard = append(hoard, []byte(strings.Repeat("x", 1<<20)))
			}
		default:
			return none{}, errors.New(how)
		}
		time.Sleep(time.Hour)
		return none{}, nil
	})
)

func newPool(t testing.TB, options worker.Options) (*worker.Pool, string) {
	t.Helper()
	options.TempDir, options.Engines.CacheDir = t.TempDir(), t.TempDir()
	pool := worker.NewPool(options)
	t.Cleanup(func() {
		pool.Close()
		if left, _ := filepath.Glob(filepath.Join(options.TempDir, "worker-*")); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return pool, options.TempDir
}

func acquire(t testing.TB, pool *worker.Pool) *worker.Worker {
	t.Helper()
	w, err := pool.Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Release)
	return w
}

func call[Req, Resp any](t testing.TB, op worker.Op[Req, Resp], w *worker.Worker, request Req) Resp {
	t.Helper()
	response, err := op.Call(t.Context(), w, request)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

// oneFile identifies the worker that the next file gets.
func oneFile(t *testing.T, pool *worker.Pool) identity {
	t.Helper()
	w := acquire(t, pool)
	defer w.Release()
	return call(t, identify, w, none{})
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// awaitDeath accepts a zombie, because an orphan is the init process's to reap.
func awaitDeath(t *testing.T, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		eventually(t, fmt.Sprintf("process %d is dead", pid), func() bool {
			stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
			return err != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

func assertGone(t *testing.T, id identity) {
	t.Helper()
	if exists(fmt.Sprintf("/proc/%d", id.PID)) || exists(id.TempDir) {
		t.Errorf("process %d or its folder %s is still there", id.PID, id.TempDir)
	}
}

func TestWorkersStartLateAndTheWarmestIsReused(t *testing.T) {
	pool, _ := newPool(t, worker.Options{Size: 2})
	if stats := pool.Stats(); stats != (worker.Stats{}) {
		t.Fatalf("before any file: %+v", stats)
	}
	first, second := acquire(t, pool), acquire(t, pool)
	warmest := call(t, identify, second, none{})

	short, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := pool.Acquire(short); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a third worker of two: %v", err)
	}
	first.Release()
	second.Release()
	for files := 1; files <= 2; files++ {
		if id := oneFile(t, pool); id.PID != warmest.PID || id.Releases != files {
			t.Errorf("got process %d after %d releases, want %d after %d", id.PID, id.Releases, warmest.PID, files)
		}
	}
	if stats := pool.Stats(); stats.Started != 2 || stats.Running != 2 || stats.Busy != 0 || stats.Memory == 0 {
		t.Errorf("stats: %+v", stats)
	}
}

func TestConcurrentCallsGetTheirOwnAnswers(t *testing.T) {
	pool, _ := newPool(t, worker.Options{Size: 3, Engines: config.Engines{WorkerFiles: 10}})
	var callers sync.WaitGroup
	for i := range 40 {
		callers.Go(func() {
			w, err := pool.Acquire(t.Context())
			if err != nil {
				t.Error(err)
				return
			}
			defer w.Release()
			text := strings.Repeat(fmt.Sprintln("文", i), i*500)
			if got, err := echo.Call(t.Context(), w, text); err != nil || got != text {
				t.Errorf("call %d: %d bytes of %d, %v", i, len(got), len(text), err)
			}
		})
	}
	callers.Wait()
}

func TestFailuresAreNamed(t *testing.T) {
	for _, test := range []struct {
		how      string
		code     task.Code
		says     string
		survives bool
	}{
		{"refuse", task.Corrupt, "页 3 is damaged", true},
		{"something odd", task.Internal, "something odd", true},
		{"fill the disk", task.DiskFull, "DOCMILL_TMPDIR", true},
		{"panic", task.Crashed, "no such glyph", false},
		{"panic elsewhere", task.Crashed, "panic: lost thread", false},
		{"exit", task.Crashed, `status 7 after saying "last words"`, false},
		{"signal", task.Crashed, "SIGKILL", false},
		{"hoard", task.LimitExceeded, "DOCMILL_WORKER_MEMORY", false},
	} {
		t.Run(test.how, func(t *testing.T) {
			pool, _ := newPool(t, worker.Options{Engines: config.Engines{WorkerMemory: 150 << 20}})
			w := acquire(t, pool)
			before, grandchild := call(t, identify, w, none{}), call(t, spawn, w, none{})
			_, err := misbehave.Call(t.Context(), w, test.how)
			if task.CodeOf(err) != test.code || !strings.Contains(task.AsError(err).Message, test.says) {
				t.Errorf("got %v, want %s with %q", err, test.code, test.says)
			}
			w.Release()
			if survived := oneFile(t, pool).PID == before.PID; survived != test.survives {
				t.Fatalf("the worker survived: %t", survived)
			}
			if !test.survives {
				assertGone(t, before)
				awaitDeath(t, grandchild)
			}
		})
	}
}

func TestAHangEndsWithItsContextOrThePool(t *testing.T) {
	for _, want := range []error{context.Canceled, worker.ErrClosed} {
		pool, dir := newPool(t, worker.Options{Size: 2})
		hung, neighbour := acquire(t, pool), acquire(t, pool)
		id, grandchild := call(t, identify, hung, none{}), call(t, spawn, hung, none{})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		result := make(chan error)
		go func() {
			_, err := hang.Call(ctx, hung, filepath.Join(dir, "hung"))
			result <- err
		}()
		eventually(t, "the worker hangs", func() bool { return exists(filepath.Join(dir, "hung")) })
		if errors.Is(want, context.Canceled) {
			cancel()
			call(t, echo, neighbour, "unharmed")
		} else {
			pool.Close()
		}
		if err := <-result; !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		if _, err := echo.Call(t.Context(), hung, "again"); !errors.Is(err, want) {
			t.Errorf("a call on the dead worker: got %v, want %v", err, want)
		}
		assertGone(t, id)
		awaitDeath(t, grandchild)
	}
}

func TestAWorkerThatDiedIdleFailsNoFile(t *testing.T) {
	pool, _ := newPool(t, worker.Options{})
	id := oneFile(t, pool)
	for range 3 {
		if err := syscall.Kill(id.PID, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		next := oneFile(t, pool)
		assertGone(t, id)
		id = next
	}
	if stats := pool.Stats(); stats.Crashed != 3 || stats.Running != 1 {
		t.Errorf("stats: %+v", stats)
	}
}

func TestWorkersAreRecycled(t *testing.T) {
	pool, _ := newPool(t, worker.Options{Engines: config.Engines{WorkerFiles: 2}, FilesScale: 2})
	first := oneFile(t, pool)
	for file := 2; file <= 5; file++ {
		if same := oneFile(t, pool).PID == first.PID; same != (file <= 4) {
			t.Errorf("file %d had the first worker: %t", file, same)
		}
	}
	assertGone(t, first)
	if stats := pool.Stats(); stats.Recycled != 1 {
		t.Errorf("stats: %+v", stats)
	}
}

func holdBusyWorker(dir string) {
	ctx := context.Background()
	w, err := worker.NewPool(worker.Options{TempDir: dir, Engines: config.Engines{CacheDir: dir}}).Acquire(ctx)
	if err != nil {
		panic(err)
	}
	id, _ := identify.Call(ctx, w, none{})
	grandchild, _ := spawn.Call(ctx, w, none{})
	fmt.Println(id.PID, grandchild)
	_, err = hang.Call(ctx, w, filepath.Join(dir, "hung"))
	panic(err)
}

func TestABusyWorkerDiesWithItsParent(t *testing.T) {
	dir := t.TempDir()
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env = append(os.Environ(), parentVariable+"="+dir)
	output, err := parent.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	var child, grandchild int
	if _, err := fmt.Fscan(bufio.NewReader(output), &child, &grandchild); err != nil || child == 0 || grandchild == 0 {
		t.Fatalf("processes %d and %d: %v", child, grandchild, err)
	}
	eventually(t, "the worker hangs", func() bool { return exists(filepath.Join(dir, "hung")) })
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait()
	awaitDeath(t, child, grandchild)
}

func BenchmarkCall(b *testing.B) {
	pool, _ := newPool(b, worker.Options{})
	w := acquire(b, pool)
	for b.Loop() {
		call(b, echo, w, "a short request")
	}
}
