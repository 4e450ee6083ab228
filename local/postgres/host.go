package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Installed returns the folder of the PostgreSQL programs that a new server would use.
func Installed() (string, error) { return findPrograms("") }

// findPrograms returns the folder that holds PostgreSQL of the given major version, or the newest if that is empty.
func findPrograms(major string) (string, error) {
	for _, bin := range candidates() {
		if _, err := exec.LookPath(filepath.Join(bin, "initdb")); err == nil && (major == "" || hasVersion(bin, major)) {
			return bin, nil
		}
	}
	if major != "" {
		return "", fmt.Errorf("the data folder was made by PostgreSQL %s, which is not installed: install postgresql-%[1]s", major)
	}
	return "", errors.New("PostgreSQL is not installed: run `make setup`, install the postgresql package, or set DOCMILL_DATABASE_URL")
}

// candidates lists Debian's folders, newest first, then the one on PATH, then that of the checkout around this binary.
func candidates() []string {
	folders, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	version := func(bin string) int {
		n, _ := strconv.Atoi(filepath.Base(filepath.Dir(bin)))
		return n
	}
	slices.SortFunc(folders, func(a, b string) int { return cmp.Compare(version(b), version(a)) })
	if initdb, err := exec.LookPath("initdb"); err == nil {
		folders = append(folders, filepath.Dir(initdb))
	}
	if self, err := os.Executable(); err == nil {
		folders = append(folders, filepath.Join(filepath.Dir(self), "..", ".tools", "bin"))
	}
	return folders
}

func hasVersion(bin, major string) bool {
	banner, _ := exec.Command(filepath.Join(bin, "postgres"), "--version").Output()
	return strings.Contains(string(banner), "(PostgreSQL) "+major+".")
}

// takeOwner returns the user that PostgreSQL must become, since it refuses to run as root, and gives dir to that user.
// It returns nil when this process is not root.
func takeOwner(dir *os.File) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	var stat syscall.Stat_t
	if err := syscall.Fstat(int(dir.Fd()), &stat); err != nil {
		return nil, err
	}
	if stat.Uid != 0 {
		return &syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}, nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		if account, err = user.Lookup("nobody"); err != nil {
			return nil, errors.New("PostgreSQL does not run as root, and there is no user postgres or nobody to run it as")
		}
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return nil, err
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(dir.Chmod(0o700), dir.Chown(uid, gid))
}
