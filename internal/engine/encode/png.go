// Package encode writes page images quickly. A page is mostly paper, so its PNG is made of little else than the
// pixels that differ from the row above.
package encode

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"io"
	"sync"
)

const (
	colorTypeGray, colorTypeRGB = 0, 2
	filterUp                    = 2
	// chunkHead is the length and the type of a chunk.
	chunkHead = 8
)

// Flatten returns the image as an *image.Gray or an opaque *image.RGBA, on white. It copies only if it must.
func Flatten(img image.Image) image.Image {
	switch img := img.(type) {
	case *image.Gray:
		return img
	case *image.RGBA:
		if img.Opaque() {
			return img
		}
	}
	flat := image.NewRGBA(img.Bounds())
	draw.Draw(flat, flat.Rect, image.NewUniform(color.White), image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, img, flat.Rect.Min, draw.Over)
	return flat
}

var compressors = sync.Pool{New: func() any { return new(compressor) }}

// PNG writes an image without loss, in grey if it has no colour. The alpha of an *image.RGBA is ignored.
func PNG(w io.Writer, img image.Image) error {
	var rows pixelRows
	switch img := img.(type) {
	case *image.Gray:
		rows = pixelRows{img.Pix, img.Stride, img.Rect.Size(), 1, 1}
	case *image.RGBA:
		rows = pixelRows{img.Pix, img.Stride, img.Rect.Size(), 4, 3}
		if rows.colorless() {
			rows.channels = 1
		}
	default:
		return PNG(w, Flatten(img))
	}
	c := compressors.Get().(*compressor)
	defer compressors.Put(c)

	colorType := byte(colorTypeGray)
	if rows.channels == 3 {
		colorType = colorTypeRGB
	}
	out := append(c.out[:0], "\x89PNG\r\n\x1a\n....IHDR"...)
	out = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(out, uint32(rows.size.X)), uint32(rows.size.Y))
	out = endChunk(append(out, 8, colorType, 0, 0, 0), 8)
	start := len(out)
	c.reset(append(out, "....IDAT"...))

	above := make([]byte, rows.size.X*rows.depth)
	for y := range rows.size.Y {
		if len(c.literals) >= blockLiterals {
			c.writeBlock(false)
			if _, err := w.Write(endChunk(c.out, start)); err != nil {
				return err
			}
			c.out, start = append(c.out[:0], "....IDAT"...), 0
		}
		row := rows.row(y)
		c.flushZeros()
		c.literals = append(c.literals, filterUp)
		rows.subtract(c, row, above)
		above = row
	}
	c.finish()
	out = endChunk(c.out, start)
	c.out = endChunk(append(out, "....IEND"...), len(out))
	_, err := w.Write(c.out)
	return err
}

// endChunk fills in the length of the chunk that begins at start, and appends its checksum.
func endChunk(out []byte, start int) []byte {
	binary.BigEndian.PutUint32(out[start:], uint32(len(out)-start-chunkHead))
	return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start+4:]))
}

// pixelRows has depth bytes a pixel, of which the first channels are written.
type pixelRows struct {
	pixels          []byte
	stride          int
	size            image.Point
	depth, channels int
}

func (p pixelRows) row(y int) []byte { return p.pixels[y*p.stride:][:p.size.X*p.depth] }

// colorless reports whether red, green and blue are equal in every pixel.
func (p pixelRows) colorless() bool {
	var above []byte
	for y := range p.size.Y {
		row := p.row(y)
		if bytes.Equal(row, above) {
			continue
		}
		above = row
		var differences uint64
		for ; len(row) >= 16; row = row[16:] {
			a, b := binary.LittleEndian.Uint64(row), binary.LittleEndian.Uint64(row[8:])
			differences |= (a ^ a>>8) | (b ^ b>>8)
		}
		for ; len(row) >= 4; row = row[4:] {
			a := uint64(binary.LittleEndian.Uint32(row))
			differences |= a ^ a>>8
		}
		if differences&0x0000FFFF_0000FFFF != 0 {
			return false
		}
	}
	return true
}

// subtract gives the compressor a row less the one above, eight bytes at a time.
func (p pixelRows) subtract(c *compressor, row, above []byte) {
	if bytes.Equal(row, above) {
		c.zeros += p.size.X * p.channels
		return
	}
	const high = 0x8080808080808080
	perWord := 8 / p.depth * p.channels
	c.reserve(len(row))
	for len(row) >= 8 && len(above) >= 8 {
		a, b := binary.LittleEndian.Uint64(row), binary.LittleEndian.Uint64(above)
		if a == b {
			same := 8 + equalWords(row[8:], above[8:])
			c.zeros += same / 8 * perWord
			row, above = row[same:], above[same:]
			continue
		}
		row, above = row[8:], above[8:]
		difference := ((a | high) - (b &^ high)) ^ ((a ^ ^b) & high)
		switch perWord {
		case 6:
			difference = difference&0xFFFFFF | difference>>32<<24
		case 2:
			difference = difference&0xFF | difference>>32<<8
		}
		if c.zeros > 0 {
			c.flushZeros()
		}
		end := len(c.literals)
		binary.LittleEndian.PutUint64(c.literals[end:end+8], difference)
		c.literals = c.literals[:end+perWord]
	}
	for i := range row {
		switch {
		case i%p.depth >= p.channels:
		case row[i] == above[i]:
			c.zeros++
		default:
			c.flushZeros()
			c.literals = append(c.literals, row[i]-above[i])
		}
	}
}

// equalWords returns the length of the common start of a and b, rounded down to a multiple of 8.
func equalWords(a, b []byte) int {
	n := 0
	for ; n+32 <= len(a) && n+32 <= len(b); n += 32 {
		x, y := (*[32]byte)(a[n:]), (*[32]byte)(b[n:])
		if word(x[0:])^word(y[0:])|(word(x[8:])^word(y[8:]))|(word(x[16:])^word(y[16:]))|(word(x[24:])^word(y[24:])) != 0 {
			break
		}
	}
	for n+8 <= len(a) && word(a[n:]) == word(b[n:]) {
		n += 8
	}
	return n
}

func word(b []byte) uint64 { return binary.LittleEndian.Uint64(b) }
