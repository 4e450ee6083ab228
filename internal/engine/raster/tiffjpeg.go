package raster

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/draw"
	"image/jpeg"
	"io"
	"slices"
)

// JPEG markers.
const (
	markerFrame     = 0xc0
	markerHuffman   = 0xc4
	markerRestart   = 0xd0
	markerScan      = 0xda
	markerQuantiser = 0xdb
	markerInterval  = 0xdd
	markerAdobe     = 0xee
)

var startOfImage, endOfImage = []byte{0xff, 0xd8}, []byte{0xff, 0xd9}

func segment(marker byte, body ...byte) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(body)+2)), body...)
}

// decodeJPEG decodes a stream that must cover size, and may be padded beyond it.
func (p *tiffPage) decodeJPEG(stream []byte, size image.Point) (image.Image, error) {
	config, err := jpeg.DecodeConfig(bytes.NewReader(stream))
	if err != nil {
		return nil, err
	}
	if config.Width < size.X || config.Height < size.Y || config.Width > p.block.X+64 || config.Height > max(size.Y, p.block.Y)+64 {
		return nil, errLayout
	}
	return jpeg.Decode(io.MultiReader(bytes.NewReader(stream), bytes.NewReader(endOfImage)))
}

// paintJPEG decodes a block, which is a JPEG whose tables and colour model the directory holds.
func (p *tiffPage) paintJPEG(canvas draw.Image, index int, area image.Rectangle) error {
	data, err := readAt(p.data, p.offsets[index], p.sizes[index])
	if err != nil {
		return err
	}
	tables, _ := p.raw(tagJPEGTables, largestMetadataSize)
	var untransformed []byte
	if p.model != modelYCbCr {
		untransformed = segment(markerAdobe, []byte("Adobe\x00\x64\x00\x00\x00\x00\x00")...)
	}
	tables = bytes.TrimSuffix(bytes.TrimPrefix(tables, startOfImage), endOfImage)
	area = area.Intersect(p.bounds)
	block, err := p.decodeJPEG(slices.Concat(startOfImage, untransformed, tables, bytes.TrimPrefix(data, startOfImage)), area.Size())
	if err != nil {
		return err
	}
	switch block := block.(type) {
	case *image.Gray:
		if p.count != 1 || p.depth != 8 {
			return errLayout
		}
		for y := range area.Dy() {
			p.paintRow(canvas, area.Min.X, area.Min.Y+y, block.Pix[y*block.Stride:][:area.Dx()])
		}
	case *image.CMYK:
		if p.count != 4 || p.depth != 8 {
			return errLayout
		}
		// image/jpeg inverts four channels as Adobe's files need, and a TIFF's do not.
		for i := range block.Pix {
			block.Pix[i] ^= 0xff
		}
		for y := range area.Dy() {
			p.paintRow(canvas, area.Min.X, area.Min.Y+y, block.Pix[y*block.Stride:][:4*area.Dx()])
		}
	default:
		draw.Draw(canvas, area, block, image.Point{}, draw.Src)
	}
	return nil
}

// decodeOldJPEG reads the scheme of TIFF 6.0, which copiers still write: the strips are the pieces of one JPEG,
// whose header is either stored as it is or spread over tags.
func (p *tiffPage) decodeOldJPEG() (image.Image, error) {
	start := int64(p.number(tagOldJPEGOffset, int(p.offsets[0])))
	if start == 0 {
		start = p.offsets[0]
	}
	size := int64(p.number(tagOldJPEGSize, 0))
	if size == 0 || start < p.offsets[0] && start+size > p.offsets[0] {
		size = max(0, p.offsets[0]-start)
	}
	stream, err := readAt(p.data, start, size)
	if err != nil {
		return nil, err
	}
	for i, offset := range p.offsets {
		if offset >= start && offset < start+size {
			continue
		}
		strip, err := readAt(p.data, offset, p.sizes[i])
		if err != nil || int64(len(stream)) > 2*p.data.Size() {
			return nil, io.ErrUnexpectedEOF
		}
		if restart := []byte{0xff, markerRestart + byte(i-1)&7}; i > 0 && !bytes.HasSuffix(stream, restart) && !bytes.HasPrefix(strip, restart) {
			stream = append(stream, restart...)
		}
		stream = append(stream, strip...)
	}
	if !bytes.HasPrefix(stream, startOfImage) {
		stream = append(p.oldJPEGHeader(), stream...)
	}
	return p.decodeJPEG(stream, p.bounds.Size())
}

// oldJPEGHeader builds a header from tags. What is missing there, the decoder reports.
func (p *tiffPage) oldJPEGHeader() []byte {
	header := slices.Clone(startOfImage)
	// The luminance has the first tables, and both chrominances the second.
	for id, offset := range p.numbers(tagOldJPEGQuantiser, 2) {
		table, _ := readAt(p.data, offset, 64)
		header = append(header, segment(markerQuantiser, append([]byte{byte(id)}, table...)...)...)
	}
	for class, tag := range []int{tagOldJPEGDC, tagOldJPEGAC} {
		for id, offset := range p.numbers(tag, 2) {
			counts, _ := readAt(p.data, offset, 16)
			size := int64(16)
			for _, count := range counts {
				size += int64(count)
			}
			table, _ := readAt(p.data, offset, size)
			header = append(header, segment(markerHuffman, append([]byte{byte(class<<4 | id)}, table...)...)...)
		}
	}
	sampling := []int64{1, 1}
	if p.count > 1 {
		sampling = []int64{2, 2}
		copy(sampling, p.numbers(tagSubsampling, 2))
	}
	width, height := p.bounds.Dx(), p.bounds.Dy()
	frame := []byte{8, byte(height >> 8), byte(height), byte(width >> 8), byte(width), byte(p.count), 1, byte(sampling[0]<<4 | sampling[1]), 0}
	scan := []byte{byte(p.count), 1, 0}
	for component := 2; component <= p.count; component++ {
		frame, scan = append(frame, byte(component), 0x11, 1), append(scan, byte(component), 0x11)
	}
	if len(p.offsets) > 1 {
		unitWidth, unitHeight := 8*max(1, int(sampling[0])), 8*max(1, int(sampling[1]))
		units := (width + unitWidth - 1) / unitWidth * (p.block.Y / unitHeight)
		header = append(header, segment(markerInterval, byte(units>>8), byte(units))...)
	}
	return slices.Concat(header, segment(markerFrame, frame...), segment(markerScan, append(scan, 0, 63, 0)...))
}
