// Package tempdir makes temporary folders that do not outlive their process for long, even after kill -9:
// a process locks its own, and removes those that nobody locks.
package tempdir

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Dir is a folder that this process holds.
type Dir struct {
	Path string
	lock *os.File
}

// New makes a folder in parent whose name starts with prefix, and removes the abandoned ones of that prefix.
func New(parent, prefix string) (*Dir, error) {
	parent, err := filepath.Abs(parent)
	if err == nil {
		err = os.MkdirAll(parent, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder (check DOCMILL_TMPDIR): %w", err)
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if abandoned, err := take(filepath.Join(parent, entry.Name())); err == nil {
			_ = abandoned.Remove()
		}
	}
	// Another process's sweep may take the folder before it is locked.
	for range 5 {
		var path string
		if path, err = os.MkdirTemp(parent, prefix); err != nil {
			break
		}
		var dir *Dir
		if dir, err = take(path); err == nil {
			return dir, nil
		}
	}
	return nil, fmt.Errorf("make a temporary folder (check DOCMILL_TMPDIR): %w", err)
}

func take(path string) (*Dir, error) {
	lock, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err = unix.Flock(int(lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		_ = lock.Close()
		return nil, err
	}
	return &Dir{Path: path, lock: lock}, nil
}

// Remove deletes the folder and all in it.
func (d *Dir) Remove() error {
	defer d.lock.Close()
	return os.RemoveAll(d.Path)
}
