package local

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
)

const tailSize = 2048

// output merges what the parts write, a whole line at a time.
type output struct {
	mu sync.Mutex
	to io.Writer
	// tail is kept in place of a log, to explain a failed start.
	tail []byte
}

// writer is for one process. A file is handed to it as it is, which spares the supervisor all copying.
func (o *output) writer() io.Writer {
	if file, ok := o.to.(*os.File); ok {
		return file
	}
	return &lineWriter{output: o}
}

func (o *output) explain(err error) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.tail) == 0 {
		return err
	}
	return fmt.Errorf("%w\n%s", err, bytes.TrimSpace(o.tail))
}

type lineWriter struct {
	output  *output
	pending []byte
}

// Write never fails: a part must not die of a log that cannot be written.
func (w *lineWriter) Write(p []byte) (int, error) {
	o := w.output
	o.mu.Lock()
	defer o.mu.Unlock()
	w.pending = append(w.pending, p...)
	whole := bytes.LastIndexByte(w.pending, '\n') + 1
	if o.to != nil {
		_, _ = o.to.Write(w.pending[:whole])
	} else {
		o.tail = append(o.tail, w.pending[:whole]...)
		if excess := len(o.tail) - tailSize; excess > 0 {
			_, o.tail, _ = bytes.Cut(o.tail[excess:], []byte("\n"))
		}
	}
	w.pending = append(w.pending[:0], w.pending[whole:]...)
	return len(p), nil
}

func newLogger(to io.Writer, format string, level slog.Level) *slog.Logger {
	if format == "json" {
		return slog.New(slog.NewJSONHandler(to, &slog.HandlerOptions{Level: level}))
	}
	return slog.New(slog.NewTextHandler(to, &slog.HandlerOptions{Level: level}))
}
