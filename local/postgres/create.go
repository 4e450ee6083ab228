package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/docmill/docmill/local/child"
)

// create builds the cluster beside its final place, so that an interrupted start leaves nothing that looks whole.
func (s Server) create(ctx context.Context, p programs) error {
	build := s.initdb
	if s.Temporary && s.CacheDir != "" {
		build = s.fromTemplate
	}
	if err := os.RemoveAll(s.draft()); err != nil {
		return err
	}
	if err := build(ctx, p); err != nil {
		return err
	}
	if err := os.Rename(s.draft(), filepath.Join(s.Dir, "data")); err != nil || s.Temporary {
		return err
	}
	return p.dir.Sync()
}

func (s Server) draft() string { return filepath.Join(s.Dir, "draft") }

func (s Server) fromTemplate(ctx context.Context, p programs) error {
	template, err := newTemplate(s.CacheDir, p.bin)
	if err != nil {
		return err
	}
	if template.unpack(s.draft(), p) == nil {
		statement := fmt.Sprintf("ALTER ROLE %s PASSWORD '%s'\n", superuser, strings.ReplaceAll(s.Password, "'", "''"))
		return p.run(ctx, statement, "postgres", "--single", "-F", "-D", home+"/draft",
			"--exit_on_error=on", "--log_min_error_statement=panic", "--shared_buffers=1MB", "postgres")
	}
	if err := errors.Join(os.RemoveAll(s.draft()), s.initdb(ctx, p)); err != nil {
		return err
	}
	// Where nothing can be kept, the next start is only slower.
	_ = template.keep(s.draft())
	return nil
}

func (s Server) initdb(ctx context.Context, p programs) error {
	// Dir admits only the server's user, so the file's own mode need not.
	passwordFile := filepath.Join(s.Dir, "password")
	if err := errors.Join(os.WriteFile(passwordFile, []byte(s.Password), 0o600), os.Chmod(passwordFile, 0o644)); err != nil {
		return err
	}
	defer os.Remove(passwordFile)
	args := []string{
		"--pgdata", home + "/draft", "--username", superuser, "--pwfile", home + "/password",
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C",
	}
	if s.Temporary {
		args = append(args, "--no-sync", "--wal-segsize=1")
	}
	return p.run(ctx, "", "initdb", args...)
}

// run returns once a program has ended. Its error quotes what the program wrote.
func (p programs) run(ctx context.Context, input, name string, args ...string) error {
	var output bytes.Buffer
	cmd := p.command(&output, name, args...)
	cmd.Stdin = strings.NewReader(input)
	process, err := child.Start(cmd)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, process.Kill)()
	if err := process.Wait(); err != nil {
		return errors.Join(ctx.Err(), fmt.Errorf("%s in %s: %w\n%s", name, p.dir.Name(), err, &output))
	}
	return nil
}
