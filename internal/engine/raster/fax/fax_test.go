package fax

import (
	"bytes"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/image/ccitt"
)

func TestGroup4AgreesWithAnotherDecoder(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		width, height, longest := 1+random.IntN(6000), 1+random.IntN(12), 1<<random.IntN(13)
		stride := (width + 7) / 8
		pixels, want := make([]byte, width*height), make([]byte, stride*height)
		for i, level, left := 0, byte(0), 0; i < len(pixels); i, left = i+1, left-1 {
			if left == 0 {
				level, left = ^level, 1+random.IntN(longest)
			}
			pixels[i] = level
			want[i/width*stride+i%width/8] |= ^level & (0x80 >> (i % width % 8))
		}
		data := EncodeGroup4(width, height, func(y int) []byte { return pixels[y*width:] })
		got := make([]byte, len(want))
		if _, err := Decode(got, data, Group4, width); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d: the rows differ, or %v", seed, err)
		}
		other, err := io.ReadAll(ccitt.NewReader(bytes.NewReader(data), ccitt.MSB, ccitt.Group4, width, height, &ccitt.Options{Invert: true}))
		for i := range other {
			if i%stride == stride-1 {
				other[i] &= 0xff << (8*stride - width)
			}
		}
		if err != nil || !bytes.Equal(other, want) {
			t.Fatalf("seed %d: the other decoder's rows differ, or %v", seed, err)
		}
	}
}

func pack(bits string) []byte {
	var e encoder
	for _, bit := range strings.ReplaceAll(bits, " ", "") + "0000000" {
		e.put(code{uint16(bit - '0'), 1})
	}
	return e.data
}

// twoRows holds 2 white, 3 black and 3 white pixels above 3 white, 2 black and 3 white ones.
var twoRows = map[Coding][]byte{
	Huffman:              pack("0111 10 1000 000000  1000 11 1000"),
	Group3:               pack("000000000001 0111 10 1000  000 000000000001 1000 11 1000"),
	Group3TwoDimensional: pack("000000000001 1 0111 10 1000  000000000001 0 011 1 1"),
	Group4:               pack("001 0111 10 1  011 1 1"),
}

func TestEachCoding(t *testing.T) {
	for coding, data := range twoRows {
		rows := make([]byte, 2)
		if garbled, err := Decode(rows, data, coding, 8); garbled != 0 || err != nil || string(rows) != "\x38\x18" {
			t.Errorf("coding %d: rows %08b, %d garbled, %v", coding, rows, garbled, err)
		}
		if _, err := Decode(make([]byte, 3), data, coding, 8); err == nil {
			t.Errorf("coding %d: a missing row is no error", coding)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for coding, data := range twoRows {
		f.Add(data, uint8(coding), uint8(7))
	}
	f.Fuzz(func(t *testing.T, data []byte, coding, lastColumn uint8) {
		const height = 4
		width := int(lastColumn) + 1
		stride := (width + 7) / 8
		rows, again := make([]byte, height*stride), make([]byte, height*stride)
		if _, err := Decode(rows, data, Coding(coding&3), width); err != nil {
			return
		}
		encoded := EncodeGroup4(width, height, func(y int) []byte {
			row := make([]byte, width)
			for x := range row {
				row[x] = ^rows[y*stride+x/8] << (x % 8)
			}
			return row
		})
		if _, err := Decode(again, encoded, Group4, width); err != nil || !bytes.Equal(again, rows) {
			t.Fatalf("%x comes back as %x, %v", rows, again, err)
		}
	})
}
