package tempdir

import (
	"os"
	"path/filepath"
	"testing"
)

func TestInvariant13_OnlyAbandonedFoldersOfThePrefixAreRemoved(t *testing.T) {
	parent := t.TempDir()
	create := func(prefix string) *Dir {
		dir, err := New(parent, prefix)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir.Path, "file"), nil, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		return dir
	}
	live, killed, stranger := create("fn-"), create("fn-"), create("other-")
	killed.lock.Close()
	stranger.lock.Close()
	create("fn-")
	for dir, stays := range map[*Dir]bool{live: true, killed: false, stranger: true} {
		if _, err := os.Stat(dir.Path); (err == nil) != stays {
			t.Errorf("%s: %v", dir.Path, err)
		}
	}
}
