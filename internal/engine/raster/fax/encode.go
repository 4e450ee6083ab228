package fax

// EncodeGroup4 compresses an image whose rows come from row, with a byte for each pixel: black is below 128.
func EncodeGroup4(width, height int, row func(y int) []byte) []byte {
	var e encoder
	var above, changes []int
	for y := range height {
		changes = changes[:0]
		for x, pixel := range row(y)[:width] {
			if int(^pixel>>7) != len(changes)&1 {
				changes = append(changes, x)
			}
		}
		e.row(changes, above, width)
		above, changes = changes, above
	}
	endOfLine := code{1, 12}
	e.put(endOfLine)
	e.put(endOfLine)
	e.put(code{0, 7})
	return e.data
}

type encoder struct {
	data    []byte
	pending uint32
	count   uint8
}

func (e *encoder) put(c code) {
	e.pending = e.pending<<c.length | uint32(c.bits)
	for e.count += c.length; e.count >= 8; e.count -= 8 {
		e.data = append(e.data, byte(e.pending>>(e.count-8)))
	}
}

func (e *encoder) run(length, colour int) {
	codes := runTables[colour].codes
	for length >= 64 {
		part := min(length&^63, longestRun)
		e.put(codes[63+part/64])
		length -= part
	}
	e.put(codes[length])
}

func (e *encoder) row(changes, above []int, width int) {
	ref := reference{changes: above, width: width}
	for a0, i := -1, 0; a0 < width; {
		a1 := changeAt(changes, i, width)
		switch b1, b2 := ref.after(a0, i&1); {
		case b2 < a1:
			e.put(modeTable.codes[modePass])
			a0 = b2
		case a1-b1 >= -3 && a1-b1 <= 3:
			e.put(modeTable.codes[modeVertical+a1-b1])
			a0, i = a1, i+1
		default:
			a2 := changeAt(changes, i+1, width)
			e.put(modeTable.codes[modeHorizontal])
			e.run(a1-max(a0, 0), i&1)
			e.run(a2-a1, i&1^1)
			a0, i = a2, i+2
		}
	}
}
