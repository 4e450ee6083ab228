package tempdir

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Usage is how full a place for temporary files is.
type Usage struct {
	// Bytes is the size of the files in the folders that were asked about.
	Bytes int64
	// DiskUsed is the used share of their whole file system, as df gives it, and DiskFree the bytes left.
	DiskUsed float64
	DiskFree uint64
}

// Measure looks at the folders that [New] makes in parent with a prefix.
func Measure(parent, prefix string) (Usage, error) {
	var disk unix.Statfs_t
	if err := unix.Statfs(parent, &disk); err != nil {
		return Usage{}, fmt.Errorf("look at %s (check DOCMILL_TMPDIR): %w", parent, err)
	}
	used := disk.Blocks - disk.Bfree
	usage := Usage{DiskUsed: float64(used) / float64(max(used+disk.Bavail, 1)), DiskFree: disk.Bavail * uint64(disk.Bsize)}
	folders, err := os.ReadDir(parent)
	for _, folder := range folders {
		if !strings.HasPrefix(folder.Name(), prefix) {
			continue
		}
		// Files come and go during the walk, so one that cannot be read is passed over.
		_ = filepath.WalkDir(filepath.Join(parent, folder.Name()), func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil {
					usage.Bytes += info.Size()
				}
			}
			return nil
		})
	}
	return usage, err
}
