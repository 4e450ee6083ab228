package worker_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/docmill/docmill/internal/config"
	"github.com/docmill/docmill/internal/engine/worker"
)

// elsewhere runs f off the handler's thread: the sandbox must hold on every thread.
func elsewhere(f func() error) (none, error) {
	result := make(chan error)
	go func() { result <- f() }()
	return none{}, <-result
}

var (
	dial = worker.Define("dial", func(_ context.Context, address [2]string) (none, error) {
		return elsewhere(func() error {
			conn, err := net.Dial(address[0], address[1])
			if err != nil {
				return err
			}
			return conn.Close()
		})
	})
	read = worker.Define("read", func(_ context.Context, path string) (none, error) {
		return elsewhere(func() error {
			_, err := os.ReadFile(path)
			return err
		})
	})
	write = worker.Define("write", func(_ context.Context, path string) (none, error) {
		return elsewhere(func() error { return os.WriteFile(path, nil, 0o600) })
	})
)

func TestAWorkerInheritsNoCredentials(t *testing.T) {
	for _, name := range []string{"AWS_SECRET_ACCESS_KEY", "DOCMILL_DATABASE_URL", "ANY_OTHER_NAME"} {
		t.Setenv(name, "made-up-secret")
	}
	pool, dir := newPool(t, worker.Options{Env: []string{"OMP_THREAD_LIMIT=1"}})
	id := oneFile(t, pool)
	if strings.Contains(strings.Join(id.Env, " "), "made-up-secret") || !slices.Contains(id.Env, "OMP_THREAD_LIMIT=1") {
		t.Errorf("environment: %q", id.Env)
	}
	if info, err := os.Stat(id.TempDir); err != nil || info.Mode().Perm() != 0o700 || filepath.Dir(id.TempDir) != dir {
		t.Errorf("%s is no private folder in %s: %v", id.TempDir, dir, err)
	}
}

func TestAWorkerHasNoNetwork(t *testing.T) {
	pool, dir := newPool(t, worker.Options{})
	w := acquire(t, pool)
	for network, address := range map[string]string{"tcp": "127.0.0.1:0", "unix": filepath.Join(dir, "s")} {
		server, err := net.Listen(network, address)
		if err != nil {
			t.Fatal(err)
		}
		defer server.Close()
		_, err = dial.Call(t.Context(), w, [2]string{network, server.Addr().String()})
		if refused := err != nil && strings.Contains(err.Error(), "not permitted"); refused != (network == "tcp") {
			t.Errorf("dial %s: %v", network, err)
		}
	}
}

func TestAWorkerSeesOnlyItsFolders(t *testing.T) {
	fonts, outside := t.TempDir(), t.TempDir()
	pool, dir := newPool(t, worker.Options{Engines: config.Engines{FontDir: fonts}})
	w := acquire(t, pool)
	// On a kernel without Landlock, the documented behaviour is that nothing is refused.
	open := worker.LandlockVersion() < 2
	for folder, want := range map[string]struct{ read, write bool }{dir: {true, true}, fonts: {true, open}, outside: {open, open}} {
		path := filepath.Join(folder, "file")
		if err := os.WriteFile(path, []byte("content"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := read.Call(t.Context(), w, path); (err == nil) != want.read {
			t.Errorf("read %s: %v", path, err)
		}
		if _, err := write.Call(t.Context(), w, path); (err == nil) != want.write {
			t.Errorf("write %s: %v", path, err)
		}
	}
	if _, err := read.Call(t.Context(), w, fmt.Sprintf("/proc/%d/environ", os.Getpid())); (err == nil) != open {
		t.Errorf("read this test's environment: %v", err)
	}
}

func TestAPrivateWorkerSeesNoOtherFileOfThePool(t *testing.T) {
	pool, dir := newPool(t, worker.Options{Private: true})
	w := acquire(t, pool)
	for folder, allowed := range map[string]bool{w.Dir(): true, dir: worker.LandlockVersion() == 0} {
		path := filepath.Join(folder, "file")
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := read.Call(t.Context(), w, path); (err == nil) != allowed {
			t.Errorf("read %s: %v", path, err)
		}
	}
}
