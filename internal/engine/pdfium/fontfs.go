package pdfium

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// guestFontDir is where PDFium looks for fonts.
const guestFontDir = "usr/share/fonts"

// fontFS is all that the module sees of the host: one folder that lists every font file, under a number.
type fontFS struct {
	extraDir string
	paths    []string
}

func (f *fontFS) Open(name string) (fs.File, error) {
	if name == "." || strings.HasPrefix(guestFontDir, name+"/") {
		return &fontDir{}, nil
	}
	if name == guestFontDir {
		f.paths = findFonts(f.extraDir, "/usr/share/fonts", "/usr/local/share/fonts")
		dir := &fontDir{}
		for i := range f.paths {
			dir.entries = append(dir.entries, fs.FileInfoToDirEntry(entryInfo{name: strconv.Itoa(i) + ".ttf"}))
		}
		return dir, nil
	}
	i, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(name, guestFontDir+"/"), ".ttf"))
	if err != nil || i < 0 || i >= len(f.paths) {
		return nil, fs.ErrNotExist
	}
	file, err := os.Open(f.paths[i])
	if err != nil {
		return nil, err
	}
	if notoCollection.MatchString(filepath.Base(f.paths[i])) {
		return simplifiedFirst{file}, nil
	}
	return file, nil
}

var notoCollection = regexp.MustCompile(`^Noto(?:Sans|Serif)CJK-(\w+)\.ttc$`)

// simplifiedFirst is a Noto CJK collection whose first face, which is the one that PDFium draws with, has the
// Simplified Chinese shapes in place of the Japanese.
type simplifiedFirst struct{ *os.File }

func (f simplifiedFirst) Read(p []byte) (int, error) {
	// The header lists the faces' offsets: Japanese, Korean, Simplified Chinese and so on.
	const first, simplified, size = 12, 20, 4
	at, _ := f.Seek(0, io.SeekCurrent)
	n, err := f.File.Read(p)
	if at < first+size {
		var offset [size]byte
		if _, err := f.ReadAt(offset[:], simplified); err != nil {
			return 0, err
		}
		for i, b := range offset {
			if j := first + i - int(at); j >= 0 && j < n {
				p[j] = b
			}
		}
	}
	return n, err
}

func findFonts(dirs ...string) []string {
	var paths []string
	for _, dir := range dirs {
		if dir == "" {
			continue
		}
		// The slash follows a folder that is itself a link.
		_ = filepath.WalkDir(dir+"/", func(path string, _ fs.DirEntry, _ error) error {
			// PDFium would take the bold Noto for the weight that common Song fonts state, and can embolden by itself.
			if weight := notoCollection.FindStringSubmatch(filepath.Base(path)); weight != nil && weight[1] != "Regular" {
				return nil
			}
			if slices.Contains([]string{".ttf", ".ttc", ".otf"}, strings.ToLower(filepath.Ext(path))) {
				paths = append(paths, path)
			}
			return nil
		})
	}
	return paths
}

type fontDir struct{ entries []fs.DirEntry }

func (*fontDir) Stat() (fs.FileInfo, error) { return entryInfo{name: ".", mode: fs.ModeDir}, nil }
func (*fontDir) Read([]byte) (int, error)   { return 0, fs.ErrInvalid }
func (*fontDir) Close() error               { return nil }

func (d *fontDir) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(d.entries) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(d.entries) {
		n = len(d.entries)
	}
	entries := d.entries[:n]
	d.entries = d.entries[n:]
	return entries, nil
}

type entryInfo struct {
	name string
	mode fs.FileMode
}

func (e entryInfo) Name() string      { return e.name }
func (e entryInfo) Mode() fs.FileMode { return e.mode | 0o555 }
func (e entryInfo) IsDir() bool       { return e.mode.IsDir() }
func (entryInfo) Size() int64         { return 0 }
func (entryInfo) ModTime() time.Time  { return time.Time{} }
func (entryInfo) Sys() any            { return nil }
