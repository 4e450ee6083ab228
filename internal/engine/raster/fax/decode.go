package fax

import (
	"errors"
	"io"
)

// Coding is one of the ways in which rows are compressed.
type Coding int

// The codings.
const (
	// Huffman is run lengths alone, with each row starting on a byte.
	Huffman Coding = iota
	Group3
	Group3TwoDimensional
	Group4
)

var errBadRow = errors.New("invalid fax code")

// Decode fills rows, which must be zeroed, with the image in data. A Group 3 row that was garbled on the line is
// replaced by the one above, as a fax machine does, and counted in garbled.
func Decode(rows, data []byte, coding Coding, width int) (garbled int, err error) {
	d := decoder{data: data, width: width}
	stride := (width + 7) / 8
	synchronised := coding == Group3 || coding == Group3TwoDimensional
	var above, row []int
	for ; len(rows) >= stride; rows = rows[stride:] {
		relative := coding == Group4
		if synchronised {
			d.skipEndOfLine()
		}
		if coding == Group3TwoDimensional {
			relative = d.peek(1) == 0
			d.position++
		}
		start := d.position
		if relative {
			row, err = d.relativeRow(row[:0], above)
		} else {
			row, err = d.plainRow(row[:0])
		}
		if err != nil && synchronised {
			d.position = start
			for !d.atEndOfLine() {
				d.position++
			}
			row, err = append(row[:0], above...), nil
			garbled++
		}
		if d.position > 8*len(data) || start >= 8*len(data) {
			return garbled, io.ErrUnexpectedEOF
		} else if err != nil {
			return garbled, err
		}
		if coding == Huffman {
			d.position = (d.position + 7) &^ 7
		}
		paint(rows[:stride], row, width)
		above, row = row, above
	}
	return garbled, nil
}

func paint(row []byte, changes []int, width int) {
	for i := 0; i < len(changes); i += 2 {
		for x, end := changes[i], changeAt(changes, i+1, width); x < end; x++ {
			row[x>>3] |= 0x80 >> (x & 7)
		}
	}
}

type decoder struct {
	data     []byte
	position int // in bits; zeros follow the data
	width    int
}

func (d *decoder) peek(count int) int {
	window := 0
	for i := d.position >> 3; i < d.position>>3+3; i++ {
		window <<= 8
		if i < len(d.data) {
			window |= int(d.data[i])
		}
	}
	return window >> (24 - count - d.position&7) & (1<<count - 1)
}

func (d *decoder) atEndOfLine() bool { return d.peek(11) == 0 }

func (d *decoder) skipEndOfLine() {
	if !d.atEndOfLine() {
		return
	}
	for d.peek(1) == 0 && d.position < 8*len(d.data) {
		d.position++
	}
	d.position++
}

// next returns the index of the next code, or -1.
func (d *decoder) next(table *codeTable) int {
	index := int(table.byPrefix[d.peek(longestCode)]) - 1
	if index >= 0 {
		d.position += int(table.codes[index].length)
	}
	return index
}

// run appends the end of the run that starts at x.
func (d *decoder) run(row []int, x int) ([]int, int, error) {
	for {
		index := d.next(runTables[len(row)&1])
		if index >= 64 {
			x += (index - 63) * 64
			continue
		}
		if x += index; index < 0 || x > d.width {
			return row, x, errBadRow
		}
		return append(row, x), x, nil
	}
}

func (d *decoder) plainRow(row []int) (_ []int, err error) {
	for x := 0; x < d.width && err == nil; {
		row, x, err = d.run(row, x)
	}
	return row, err
}

func (d *decoder) relativeRow(row, above []int) (_ []int, err error) {
	ref := reference{changes: above, width: d.width}
	for a0 := -1; a0 < d.width && err == nil; {
		b1, b2 := ref.after(a0, len(row)&1)
		switch mode := d.next(modeTable); mode {
		case modePass:
			a0 = b2
		case modeHorizontal:
			if row, a0, err = d.run(row, max(a0, 0)); err == nil {
				row, a0, err = d.run(row, a0)
			}
		default:
			a1 := b1 + mode - modeVertical
			if mode < 0 || a1 < max(a0, 0) || a1 > d.width {
				return row, errBadRow
			}
			row, a0 = append(row, a1), a1
		}
	}
	return row, err
}
