package raster

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
)

const (
	inchesPerMetre      = 1 / 0.0254
	centimetresPerInch  = 2.54
	exifPrefix          = "Exif\x00\x00"
	largestMetadataSize = 1 << 20
)

// metadata is what a file says about its pixels. Its readers stop quietly at damage, which the decoder then judges.
type metadata struct {
	dpiX, dpiY  float64
	orientation Orientation
	lossy       bool
	animated    bool
	garbledRows int
}

func (m metadata) hasResolution() bool {
	low, high := min(m.dpiX, m.dpiY), max(m.dpiX, m.dpiY)
	return low >= lowestDPI && high <= highestDPI && high <= 8*low
}

func (m *metadata) readEXIF(exif []byte) {
	exif = bytes.TrimPrefix(exif, []byte(exifPrefix))
	file, first, err := openDirectories(io.NewSectionReader(bytes.NewReader(exif), 0, int64(len(exif))))
	if err != nil {
		return
	}
	if dir, err := file.directory(first); err == nil {
		m.readDirectory(dir)
	}
}

func (m *metadata) readDirectory(dir directory) {
	m.orientation = Orientation(dir.number(tagOrientation, 1))
	if m.hasResolution() {
		return
	}
	perInch := map[int]float64{2: 1, 3: centimetresPerInch}[dir.number(tagResolutionUnit, 2)]
	m.dpiX, m.dpiY = dir.ratio(tagXResolution)*perInch, dir.ratio(tagYResolution)*perInch
}

func jpegMetadata(data *io.SectionReader) metadata {
	const jfif, exif = 0xe0, 0xe1
	meta := metadata{lossy: true}
	for offset := int64(2); ; {
		head, err := readAt(data, offset, 4)
		if err != nil || head[1] == markerScan {
			return meta
		}
		if head[0] != 0xff || head[1] == 0xff {
			offset++
			continue
		}
		size := int64(binary.BigEndian.Uint16(head[2:]))
		body, _ := readAt(data, offset+4, size-2)
		switch {
		case head[1] == jfif && len(body) >= 12 && bytes.HasPrefix(body, []byte("JFIF")) && !meta.hasResolution():
			perInch := map[byte]float64{1: 1, 2: centimetresPerInch}[body[7]]
			meta.dpiX = float64(binary.BigEndian.Uint16(body[8:])) * perInch
			meta.dpiY = float64(binary.BigEndian.Uint16(body[10:])) * perInch
		case head[1] == exif && bytes.HasPrefix(body, []byte(exifPrefix)):
			meta.readEXIF(body)
		}
		offset += 2 + size
	}
}

func pngMetadata(data *io.SectionReader) metadata {
	var meta metadata
	for offset := int64(8); ; {
		head, err := readAt(data, offset, 8)
		if err != nil || string(head[4:]) == "IEND" {
			return meta
		}
		size := int64(binary.BigEndian.Uint32(head))
		switch string(head[4:]) {
		case "pHYs":
			if body, err := readAt(data, offset+8, 9); err == nil && body[8] == 1 {
				meta.dpiX, meta.dpiY = perMetre(binary.BigEndian.Uint32(body)), perMetre(binary.BigEndian.Uint32(body[4:]))
			}
		case "eXIf":
			body, _ := readAt(data, offset+8, min(size, largestMetadataSize))
			meta.readEXIF(body)
		case "acTL":
			meta.animated = true
		}
		offset += 12 + size
	}
}

// perMetre converts to dots per inch, rounded to a tenth so that 300 stays 300.
func perMetre(dots uint32) float64 { return float64(int64(float64(dots)/inchesPerMetre*10+0.5)) / 10 }

func webpMetadata(data *io.SectionReader) metadata {
	var meta metadata
	for offset := int64(12); ; {
		head, err := readAt(data, offset, 8)
		if err != nil {
			return meta
		}
		size := int64(binary.LittleEndian.Uint32(head[4:]))
		switch string(head[:4]) {
		case "EXIF":
			body, _ := readAt(data, offset+8, min(size, largestMetadataSize))
			meta.readEXIF(body)
		case "VP8 ":
			meta.lossy = true
		case "ANIM":
			meta.animated = true
		}
		offset += 8 + size + size&1
	}
}

// gifMetadata looks for a second frame, without decoding any.
func gifMetadata(data *io.SectionReader) metadata {
	const extension, frame = 0x21, 0x2c
	r := bufio.NewReader(whole(data))
	next := func(skipped int) byte {
		_, _ = r.Discard(skipped)
		value, _ := r.ReadByte()
		return value
	}
	paletteSize := func(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }
	frames := 0
	for block := next(paletteSize(next(10)) + 2); frames < 2 && (block == extension || block == frame); block = next(0) {
		header := 1
		if block == frame {
			frames++
			header += paletteSize(next(8))
		}
		for size := next(header); size > 0; {
			size = next(int(size))
		}
	}
	return metadata{animated: frames > 1}
}
