package raster

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
)

// TIFF photometric interpretations.
const (
	whiteIsZero = 0
	blackIsZero = 1
	modelRGB    = 2
	modelIndex  = 3
	modelCMYK   = 5
	modelYCbCr  = 6
)

// samples says what the numbers in a TIFF's rows mean.
type samples struct {
	model, depth, count int
	endian              binary.ByteOrder
	// alpha is the index of the alpha sample, or 0.
	alpha         int
	premultiplied bool
	// palette is set when a pixel has one colour sample.
	palette color.Palette
}

func readSamples(dir directory, isJPEG bool) (samples, error) {
	s := samples{depth: dir.number(tagBitsPerSample, 1), count: dir.number(tagSamplesPerPixel, 1), endian: dir.order}
	s.model = dir.number(tagPhotometric, whiteIsZero)
	colours := map[int]int{whiteIsZero: 1, blackIsZero: 1, modelIndex: 1, modelRGB: 3, modelCMYK: 4}[s.model]
	if isJPEG && s.model == modelYCbCr {
		colours = s.count
	}
	switch {
	case colours == 0:
		return s, unsupported(fmt.Sprintf("TIFF colour model %d", s.model))
	case dir.number(tagSampleFormat, 1) == 2 || dir.number(tagSampleFormat, 1) == 3:
		return s, unsupported("signed or floating-point samples")
	case s.depth < 1 || 16%s.depth != 0 || s.depth < 8 && colours > 1:
		return s, unsupported(fmt.Sprintf("samples of %d bits", s.depth))
	case s.count < colours || s.count > 8:
		return s, errLayout
	}
	if kind := dir.number(tagExtraSamples, 0); s.count > colours && kind != 0 {
		s.alpha, s.premultiplied = colours, kind == 1
	}
	if colours > 1 {
		return s, nil
	}
	levels := 1 << min(s.depth, 8)
	colorMap := dir.numbers(tagColorMap, 3*levels)
	if s.model == modelIndex && (len(colorMap) < 3*levels || s.depth > 8) {
		return s, errLayout
	}
	for i := range levels {
		level := uint8(i * 255 / (levels - 1))
		entry := color.RGBA{level, level, level, 0xff}
		switch s.model {
		case whiteIsZero:
			entry = color.RGBA{^level, ^level, ^level, 0xff}
		case modelIndex:
			entry = color.RGBA{uint8(colorMap[i] >> 8), uint8(colorMap[levels+i] >> 8), uint8(colorMap[2*levels+i] >> 8), 0xff}
		}
		s.palette = append(s.palette, entry)
	}
	return s, nil
}

func (s samples) newCanvas(bounds image.Rectangle) draw.Image {
	if s.palette != nil && s.alpha == 0 {
		return image.NewPaletted(bounds, s.palette)
	}
	return image.NewRGBA(bounds)
}

// addDifferences undoes the predictor, which stores each sample as its difference from the pixel before.
func (s samples) addDifferences(packed []byte, perPixel int) {
	if s.depth == 16 {
		for i := 2 * perPixel; i < len(packed); i += 2 {
			s.endian.PutUint16(packed[i:], s.endian.Uint16(packed[i:])+s.endian.Uint16(packed[i-2*perPixel:]))
		}
		return
	}
	for i := perPixel; i < len(packed); i++ {
		packed[i] += packed[i-perPixel]
	}
}

// unpack writes each packed sample to every step-th byte of row. Of 16 bits it keeps the higher 8.
func (s samples) unpack(row []byte, step int, packed []byte) {
	if s.depth == 16 && s.endian == binary.LittleEndian {
		packed = packed[1:]
	}
	kept := min(s.depth, 8)
	for i, bit := 0, 0; i < len(row); i, bit = i+step, bit+s.depth {
		row[i] = packed[bit>>3] << (bit & 7) >> (8 - kept)
	}
}

// paintRow puts a row of unpacked samples on a canvas from [samples.newCanvas].
func (s samples) paintRow(canvas draw.Image, x, y int, row []byte) {
	if indexed, ok := canvas.(*image.Paletted); ok {
		out := indexed.Pix[indexed.PixOffset(x, y):]
		for i := range len(row) / s.count {
			out[i] = row[i*s.count]
		}
		return
	}
	rgba := canvas.(*image.RGBA)
	opaque := uint32(1)<<min(s.depth, 8) - 1
	for ; len(row) > 0; row, x = row[s.count:], x+1 {
		c := color.RGBA{A: 0xff}
		switch {
		case s.palette != nil:
			c = s.palette[row[0]].(color.RGBA)
		case s.model == modelCMYK:
			c.R, c.G, c.B = color.CMYKToRGB(row[0], row[1], row[2], row[3])
		default:
			c.R, c.G, c.B = row[0], row[1], row[2]
		}
		if s.alpha > 0 {
			c.A = uint8(uint32(row[s.alpha]) * 0xff / opaque)
			cover := func(sample uint8) uint8 {
				if s.premultiplied {
					return min(sample, c.A)
				}
				return uint8(uint32(sample) * uint32(c.A) / 0xff)
			}
			c.R, c.G, c.B = cover(c.R), cover(c.G), cover(c.B)
		}
		rgba.SetRGBA(x, y, c)
	}
}
