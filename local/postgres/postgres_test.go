package postgres

import (
	"bytes"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/docmill/docmill/local/port"
)

func freeAddr(t *testing.T) netip.AddrPort {
	reserved, err := port.Reserve(port.Loopback(0))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(reserved.Release)
	return reserved.Addr
}

// signIn starts a new server, checks that it takes its own password alone, and returns what identifies its initdb.
func signIn(t *testing.T, cacheDir, password string) string {
	t.Helper()
	server := Server{Dir: t.TempDir(), Addr: freeAddr(t), Password: password, Temporary: true, CacheDir: cacheDir}
	process, err := server.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer process.Stop(CrashSignal, time.Minute)
	conn, err := pgconn.Connect(t.Context(), server.URL())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if server.Password = "first"; password != server.Password {
		if _, err := pgconn.Connect(t.Context(), server.URL()); err == nil {
			t.Error("the template's password still works")
		}
	}
	results, err := conn.Exec(t.Context(), "SELECT system_identifier FROM pg_control_system()").ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return string(results[0].Rows[0][0])
}

func TestATemplateSparesInitdbUnlessItIsDamaged(t *testing.T) {
	cache := t.TempDir()
	first := signIn(t, cache, "first")
	if second := signIn(t, cache, "it's the second"); second != first {
		t.Error("initdb ran again")
	}
	path := filepath.Join(cache, "postgres", "cluster.zip")
	archive, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, bytes.Replace(archive, []byte("scram-sha-256"), []byte("trust        "), 1), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if third := signIn(t, cache, "third"); third == first {
		t.Error("the damaged template was used")
	}
}

func TestAFolderOfAnotherReleaseNamesThePackageToInstall(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "data"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "data", "PG_VERSION"), []byte("7\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := (Server{Dir: dir}).Start(t.Context()); err == nil || !strings.Contains(err.Error(), "install postgresql-7") {
		t.Errorf("got %v", err)
	}
}
