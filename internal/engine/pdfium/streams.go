package pdfium

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"io"
	"regexp"
	"strconv"

	"github.com/klauspost/compress/flate"
)

const (
	chunkSize = 64 << 10
	// maxDictionary is how much is read of the dictionary before a stream.
	maxDictionary = 2 << 10
	whiteSpace    = " \t\r\n\f\x00"
)

var (
	zeros = string(make([]byte, 32))

	directLength = regexp.MustCompile(`/Length\s+(\d{1,10})\s*[/>]`)
	flateFirst   = regexp.MustCompile(`/Filter\s*\[?\s*/FlateDecode`)
	// Damage to images, fonts, colour profiles and attachments loses no text, and they are most of a file.
	holdsNoText = regexp.MustCompile(`/(?:Subtype\s*/(?:Image|Type1C|CIDFontType0C|OpenType|XML)|Length1|EmbeddedFile|N\s+[134]\s*/[^FT]|Alternate)`)
)

// streamCheck is what a file's streams are like.
type streamCheck struct {
	// damaged counts the streams that lack their start or their end, or do not unpack, and the wiped places between them.
	damaged           int
	unpacked, largest int64
}

// streamScanner reads a file's streams without its cross-reference table. PDFium reads a damaged stream as far as
// it goes, and says nothing.
type streamScanner struct {
	*source
	chunk   []byte
	chunkAt int64
	packed  *bufio.Reader
	flate   io.ReadCloser
}

// scanner keeps its buffers from file to file.
var scanner = streamScanner{chunk: make([]byte, 0, chunkSize), packed: bufio.NewReaderSize(nil, 16<<10), flate: flate.NewReader(nil)}

// checkStreams stops early once one stream unpacks to more than maxEach bytes, or all to more than maxAll.
func checkStreams(file *source, unpack bool, maxEach, maxAll int64) (found streamCheck) {
	s := &scanner
	s.source, s.chunk = file, s.chunk[:0]
	for at := int64(0); found.largest <= maxEach && found.unpacked <= maxAll; {
		keyword := s.find("stream", at)
		if s.wiped(at, keyword) {
			found.damaged++
		}
		if keyword < 0 {
			break
		}
		lookBack := min(keyword-at, maxDictionary)
		around := s.at(keyword-lookBack, int(lookBack)+len("stream \r\n"))
		if len(around) < int(lookBack)+len("stream") {
			break
		}
		before, after := around[:lookBack], around[int(lookBack)+len("stream"):]
		at = keyword + int64(len("stream"))
		if bytes.HasSuffix(before, []byte("end")) && bytes.HasPrefix(bytes.TrimLeft(after, whiteSpace), []byte("e")) {
			found.damaged++
		}
		if !bytes.HasSuffix(bytes.TrimRight(before, whiteSpace), []byte(">>")) {
			continue
		}
		for _, lineEnd := range []byte(" \r\n") {
			if len(after) > 0 && after[0] == lineEnd {
				after, at = after[1:], at+1
			}
		}
		dictionary := before[max(0, bytes.LastIndex(before, []byte(" obj"))):]
		packed := unpack && flateFirst.Match(dictionary) && !holdsNoText.Match(dictionary)
		end, whole := s.end(at, dictionary)
		if packed && whole {
			size, intact := s.inflate(at, end, maxEach)
			found.unpacked, found.largest, whole = found.unpacked+size, max(found.largest, size), intact
		}
		if !whole {
			found.damaged++
		}
		at = end + int64(len("endstream"))
	}
	return found
}

// wiped reports whether the objects between two streams, or after the last if to is -1, hold a run of zeros.
// That is what a lost block of a disk or a download leaves, and PDFium takes it for white space.
func (s *streamScanner) wiped(from, to int64) bool {
	if to < 0 {
		to = s.find("trailer", from) // padding may follow a file's end
	}
	at := s.findBefore(zeros, from, to)
	if at < 0 {
		return false
	}
	start := max(from, at-maxDictionary)
	before := s.at(start, int(at-start))
	// A palette or a signature is a string that may hold them too.
	object := before[max(0, bytes.LastIndex(before, []byte(" obj"))):]
	return bytes.Count(object, []byte("(")) <= bytes.Count(object, []byte(")"))
}

// end returns where the keyword after a stream's data is, and whether it is that stream's own.
func (s *streamScanner) end(start int64, dictionary []byte) (end int64, whole bool) {
	attachment := bytes.Contains(dictionary, []byte("/EmbeddedFile"))
	if match := directLength.FindSubmatch(dictionary); match != nil {
		length, _ := strconv.ParseInt(string(match[1]), 10, 64)
		if i := bytes.Index(s.at(start+length, len("\r\n\r\nendstream")), []byte("endstream")); i >= 0 {
			return start + length + int64(i), true
		}
	}
	// Many writers state a wrong length, and viewers forgive them.
	if end = s.find("endstream", start); end < 0 {
		return s.size, false
	}
	return end, attachment || s.find("stream", start) == end+int64(len("end"))
}

// inflate unpacks a zlib stream, whose checksum may be left out, and returns its size.
func (s *streamScanner) inflate(start, end, limit int64) (size int64, intact bool) {
	const header, checksum = 2, 4
	if end-start < header+checksum {
		return 0, true
	}
	s.packed.Reset(io.NewSectionReader(s.file, s.start+start+header, end-start-header))
	_ = s.flate.(flate.Resetter).Reset(s.packed, nil)
	sum := adler32.New()
	size, err := io.CopyBuffer(sum, io.LimitReader(s.flate, limit+1), s.chunk[:chunkSize])
	s.chunk = s.chunk[:0]
	stated, _ := s.packed.Peek(checksum)
	return size, err == nil && (len(stated) < checksum || binary.BigEndian.Uint32(stated) == sum.Sum32())
}

// find returns where a word next occurs, or -1.
func (s *streamScanner) find(word string, from int64) int64 { return s.findBefore(word, from, s.size) }

func (s *streamScanner) findBefore(word string, from, to int64) int64 {
	for from+int64(len(word)) <= to && len(s.at(from, len(word))) == len(word) {
		rest := s.chunk[from-s.chunkAt : min(int64(len(s.chunk)), to-s.chunkAt)]
		if i := bytes.Index(rest, []byte(word)); i >= 0 {
			return from + int64(i)
		}
		from += int64(len(rest) - len(word) + 1)
	}
	return -1
}

// at returns up to length bytes, which are valid until the next read.
func (s *streamScanner) at(position int64, length int) []byte {
	end := min(position+int64(length), s.size)
	if position >= end {
		return nil
	}
	if position < s.chunkAt || end > s.chunkAt+int64(len(s.chunk)) {
		s.chunkAt, s.chunk = position, s.chunk[:min(chunkSize, s.size-position)]
		if !s.readAt(s.chunk, position) {
			s.chunk = s.chunk[:0]
			return nil
		}
	}
	return s.chunk[position-s.chunkAt : end-s.chunkAt]
}
