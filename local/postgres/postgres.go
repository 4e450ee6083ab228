// Package postgres runs PostgreSQL as a child process, on a folder of its own.
package postgres

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/docmill/docmill/local/child"
)

const (
	superuser = "docmill"

	// home is how PostgreSQL's processes name Server.Dir: through a descriptor that they inherit. They can then reach
	// it as another user, even below a folder that only root may enter.
	home = "/proc/self/fd/3"

	// StopSignal asks for PostgreSQL's fast shutdown, which ends sessions and writes a checkpoint.
	StopSignal = syscall.SIGINT
	// CrashSignal makes PostgreSQL end all its processes at once; it recovers on the next start.
	CrashSignal = syscall.SIGQUIT
	crashGrace  = 10 * time.Second
)

// Server describes one PostgreSQL server.
type Server struct {
	Dir      string
	Addr     netip.AddrPort
	Password string
	// Temporary skips every sync to disk: the data then survives kill -9, but not a power cut.
	Temporary bool
	// CacheDir, if set, keeps a new cluster from which temporary servers start faster.
	CacheDir string
	Log      io.Writer
}

// URL connects to the server's default database.
func (s Server) URL() string { return s.DatabaseURL("postgres") }

// DatabaseURL connects to the named database.
func (s Server) DatabaseURL(name string) string {
	u := url.URL{Scheme: "postgres", User: url.UserPassword(superuser, s.Password), Host: s.Addr.String(), Path: name, RawQuery: "sslmode=disable"}
	return u.String()
}

// Start creates the cluster if Dir has none, and returns once the server accepts connections.
func (s Server) Start(ctx context.Context) (*child.Process, error) {
	// Every process of a server inherits this lock, so holding it proves that those of the last one are all gone.
	dir, err := child.LockDir(ctx, s.Dir)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	owner, err := takeOwner(dir)
	if err != nil {
		return nil, err
	}
	major, err := os.ReadFile(filepath.Join(s.Dir, "data", "PG_VERSION"))
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return nil, err
	}
	bin, err := findPrograms(strings.TrimSpace(string(major)))
	if err != nil {
		return nil, err
	}
	programs := programs{bin: bin, dir: dir, owner: owner}
	if isNew {
		if err := s.create(ctx, programs); err != nil {
			return nil, err
		}
	}
	return s.serve(ctx, programs)
}

// programs runs PostgreSQL's programs on one folder.
type programs struct {
	bin   string
	dir   *os.File
	owner *syscall.Credential
}

func (p programs) command(output io.Writer, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.bin, name), args...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = "/", []string{"LC_ALL=C", "TZ=UTC"}, []*os.File{p.dir}
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.owner, Pdeathsig: CrashSignal}
	return cmd
}

func (s Server) serve(ctx context.Context, p programs) (*child.Process, error) {
	// PostgreSQL would take a reused or unreaped process id in a stale file for a live server.
	pidFile := filepath.Join(s.Dir, "data", "postmaster.pid")
	if err := os.RemoveAll(pidFile); err != nil {
		return nil, err
	}
	args := []string{
		"-D", home + "/data", "-h", s.Addr.Addr().String(), "-p", strconv.Itoa(int(s.Addr.Port())),
		"--unix_socket_directories=", "--max_connections=300", "--jit=off", "--dynamic_shared_memory_type=mmap",
		"--log_checkpoints=off", "--log_error_verbosity=terse", "--log_line_prefix=%m postgres ",
	}
	if s.Temporary {
		args = append(args, "--fsync=off", "--full_page_writes=off", "--wal_init_zero=off")
	}
	server, err := child.Start(p.command(s.Log, "postgres", args...))
	if err != nil {
		return nil, err
	}
	err = server.Await(ctx, func() bool {
		status, _ := os.ReadFile(pidFile)
		return bytes.Contains(status, []byte("\nready"))
	})
	if err != nil {
		server.Stop(CrashSignal, crashGrace)
		return nil, err
	}
	return server, nil
}
