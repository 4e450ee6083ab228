// Package pdfwrite makes PDFs from images, and lays invisible text over pages. It writes as it goes: memory holds
// one page, and a few bytes for each object.
package pdfwrite

import (
	"bufio"
	"bytes"
	"crypto/md5"
	"fmt"
	"hash"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/klauspost/compress/zlib"
)

// ref names an indirect object.
type ref struct{ number, generation int }

func (r ref) String() string { return fmt.Sprintf("%d %d R", r.number, r.generation) }

// writer writes objects and their cross-reference section. The first error in writing is returned by finish.
type writer struct {
	out      *bufio.Writer
	offset   int64
	digest   hash.Hash // of what was written, for the file's identifier
	size     int       // the next free object number
	offsets  map[ref]int64
	deflater *zlib.Writer
	font     *font
}

// newWriter writes from offset on, in a file whose object numbers are below size.
func newWriter(out io.Writer, offset int64, size int) *writer {
	return &writer{
		out: bufio.NewWriterSize(out, 64<<10), offset: offset, digest: md5.New(),
		size: size, offsets: map[ref]int64{}, deflater: zlib.NewWriter(nil),
	}
}

func (w *writer) Write(data []byte) (int, error) {
	w.offset += int64(len(data))
	w.digest.Write(data)
	return w.out.Write(data)
}

func (w *writer) printf(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

func (w *writer) reserve() ref {
	w.size++
	return ref{number: w.size - 1}
}

func (w *writer) begin(object ref) {
	w.offsets[object] = w.offset
	w.printf("%d %d obj\n", object.number, object.generation)
}

func (w *writer) put(object ref, format string, args ...any) ref {
	w.begin(object)
	w.printf(format+"\nendobj\n", args...)
	return object
}

func (w *writer) add(format string, args ...any) ref { return w.put(w.reserve(), format, args...) }

func (w *writer) stream(entries string, data []byte) ref {
	return w.add("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(data), data)
}

func (w *writer) deflated(entries string, data []byte) ref {
	var packed bytes.Buffer
	w.deflater.Reset(&packed)
	_, _ = w.deflater.Write(data) // a buffer takes everything
	_ = w.deflater.Close()
	return w.stream(entries+"/Filter/FlateDecode", packed.Bytes())
}

// streamFrom writes a stream whose length is known only afterwards.
func (w *writer) streamFrom(entries string, data io.Reader) (ref, error) {
	object, length := w.reserve(), w.reserve()
	w.begin(object)
	w.printf("<<%s/Length %s>>\nstream\n", entries, length)
	size, err := io.Copy(w, data)
	w.printf("\nendstream\nendobj\n")
	w.put(length, "%d", size)
	return object, err
}

// finish writes the cross-reference section, and a trailer with these entries.
func (w *writer) finish(trailer string) error {
	if w.font != nil {
		w.writeFont(w.font)
	}
	start := w.offset
	objects := slices.SortedFunc(maps.Keys(w.offsets), func(a, b ref) int { return a.number - b.number })
	objects = slices.Insert(objects, 0, ref{0, 65535})
	w.printf("xref\n")
	for len(objects) > 0 {
		run := 1
		for run < len(objects) && objects[run].number == objects[0].number+run {
			run++
		}
		w.printf("%d %d\n", objects[0].number, run)
		for _, object := range objects[:run] {
			use := 'n'
			if object.number == 0 {
				use = 'f'
			}
			w.printf("%010d %05d %c \n", w.offsets[object], object.generation, use)
		}
		objects = objects[run:]
	}
	w.printf("trailer\n<</Size %d%s>>\nstartxref\n%d\n%%%%EOF\n", w.size, trailer, start)
	return w.out.Flush()
}

// numbers writes reals as PDF needs them, without an exponent.
func numbers(values ...float64) string {
	var text []byte
	for _, value := range values {
		text = strconv.AppendFloat(text, value, 'f', 4, 64)
		text = append(bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte(".")), ' ')
	}
	return string(text[:len(text)-1])
}
