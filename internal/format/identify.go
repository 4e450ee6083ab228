package format

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"

	"github.com/docmill/docmill/internal/extract/charset"
	"github.com/docmill/docmill/internal/limits"
	"github.com/docmill/docmill/task"
)

const headSize = 8 << 10

// source is a file being identified.
type source struct {
	file    *os.File
	size    int64
	head    []byte
	options task.Options
	limits  limits.Limits
}

// Identify tells the format of the file at path, from its start and, for a container, its list of parts.
// It fails with empty, unsupported_format, corrupt or limit_exceeded, and with unknown_encoding for UTF-16 that has
// no mark. An encrypted DOCX, XLSX or PPTX is decrypted to a file beside path, or fails with password_required or
// wrong_password.
func Identify(path string, options task.Options, bounds limits.Limits) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return File{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return File{}, err
	}
	if info.Size() == 0 {
		return File{}, task.Errorf(task.Empty, "the file is empty: check that it was uploaded whole, and send it again")
	}
	if err := bounds.CheckSource(info.Size()); err != nil {
		return File{}, err
	}
	s := source{file: file, size: info.Size(), options: options, limits: bounds}
	if s.head, err = s.read(0, headSize); err != nil {
		return File{}, err
	}
	switch {
	case startsWith(s.head, "PK\x03\x04", "PK\x05\x06", "PK\x07\x08"):
		return identifyZip(path, bounds)
	case startsWith(s.head, oleMagic):
		return s.identifyOLE()
	}
	format, err := s.identifyFlat()
	if err != nil {
		return File{}, err
	}
	return File{Format: format, Path: path}, nil
}

// read returns up to length bytes from offset on.
func (s source) read(offset, length int64) ([]byte, error) {
	data := make([]byte, max(min(length, s.size-offset), 0))
	n, err := s.file.ReadAt(data, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return data[:n], err
}

// identifyFlat tells the formats that are no containers.
func (s source) identifyFlat() (Format, error) {
	if image := imageFormat(s.head); image != "" {
		return image, nil
	}
	if startsPDF(s.head) {
		return PDF, nil
	}
	text := charset.Sketch(s.head, s.options.Encoding)
	readable := isText(text)
	// These formats may quote a whole PDF.
	switch start := strings.TrimLeft(text, " \t\r\n\ufeff"); {
	case strings.HasPrefix(start, `{\rtf`):
		return RTF, nil
	case readable && isMail(start):
		return EML, nil
	case strings.HasPrefix(start, "%!PS"):
		return "", unsupported("a PostScript file")
	}
	if !readable {
		if order := unmarkedUTF16(s.head); order != "" {
			return "", task.Errorf(task.UnknownEncoding, "the file looks like UTF-16 text without a byte-order mark: set the encoding option to %s", order)
		}
		if kind := mimetype.Detect(s.head); kind.Extension() != "" && !kind.Is(PDF.MediaType()) && !strings.HasPrefix(kind.String(), "text/") {
			return "", unsupported("of the type " + strings.ToUpper(kind.Extension()[1:]) + " (" + kind.String() + ")")
		}
	}
	if found, err := s.holdsPDF(readable); found || err != nil {
		return PDF, err
	}
	if !readable {
		return "", task.Errorf(task.UnsupportedFormat,
			"the file is in no format that docmill knows: send %s; if it is text in UTF-16, set the encoding option", supported)
	}
	return textFormat(text, s.size <= headSize), nil
}

const supported = "a PDF, an Office or OpenDocument file, RTF, HTML, EPUB, EML, text or an image"

func unsupported(what string) error {
	return task.Errorf(task.UnsupportedFormat, "the file is %s, which docmill does not read: send %s", what, supported)
}

// bmpHeaderSizes are those of every version of the header that follows "BM" and the file's sizes.
var bmpHeaderSizes = []uint32{12, 16, 40, 52, 56, 64, 108, 124}

func imageFormat(head []byte) Format {
	switch {
	case startsWith(head, "\x89PNG\r\n\x1a\n"):
		return PNG
	case startsWith(head, "\xff\xd8\xff"):
		return JPEG
	case startsWith(head, "II*\x00", "MM\x00*", "II+\x00", "MM\x00+"):
		return TIFF
	case startsWith(head, "RIFF") && len(head) > 8 && startsWith(head[8:], "WEBPVP8"):
		return WebP
	case startsWith(head, "GIF87a", "GIF89a") && bytes.IndexByte(head, 0) >= 0:
		return GIF
	case startsWith(head, "BM") && len(head) >= 18 && slices.Contains(bmpHeaderSizes, binary.LittleEndian.Uint32(head[14:])):
		return BMP
	default:
		return ""
	}
}

func startsWith(data []byte, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) })
}
