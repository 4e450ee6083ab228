package postgres

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/docmill/docmill/local/child"
)

// template is a kept copy of what initdb makes. Unpacking it takes a fraction of initdb's time, which would be most
// of a temporary system's start. It is a zip for the checksums: a damaged copy is made again, and never run.
type template struct {
	path string
	// maker tells one build of PostgreSQL from another.
	maker string
}

func newTemplate(cacheDir, bin string) (template, error) {
	program, err := os.Stat(filepath.Join(bin, "postgres"))
	if err != nil {
		return template{}, err
	}
	return template{filepath.Join(cacheDir, "postgres", "cluster.zip"), fmt.Sprint(bin, program.Size(), program.ModTime().UnixNano())}, nil
}

// unpack makes the cluster dir for p's user. Its password is still that of the cluster that was kept.
func (t template) unpack(dir string, p programs) error {
	archive, err := zip.OpenReader(t.path)
	if err != nil {
		return err
	}
	defer archive.Close()
	if archive.Comment != t.maker {
		return errors.New("another PostgreSQL made the template")
	}
	if err := errors.Join(os.Mkdir(dir, 0o700), os.CopyFS(dir, archive)); err != nil || p.owner == nil {
		return err
	}
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Lchown(path, int(p.owner.Uid), int(p.owner.Gid)))
	})
}

// keep makes the template from a new cluster, unless another process is doing so.
func (t template) keep(dir string) error {
	noWait, cancel := context.WithCancel(context.Background())
	cancel()
	lock, err := child.LockDir(noWait, filepath.Dir(t.path))
	if err != nil {
		return err
	}
	defer lock.Close()
	draft, err := os.Create(t.path + ".new")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	archive := zip.NewWriter(draft)
	if err := errors.Join(archive.SetComment(t.maker), store(archive, os.DirFS(dir)), archive.Close(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), t.path)
}

// store is [zip.Writer.AddFS] without the compression, which would cost more than the template saves.
func store(archive *zip.Writer, files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() {
			_, err := archive.Create(name + "/")
			return err
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		to, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = io.Copy(to, file)
		}
		return err
	})
}
