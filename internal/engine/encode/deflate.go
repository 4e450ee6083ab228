package encode

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	// blockLiterals is about how many literals share one Huffman code.
	blockLiterals = 128 << 10
	// minRun is the shortest run of zeros that is cheaper as a match.
	minRun = 8

	endOfBlock         = 256
	symbolCount        = 286
	minMatch, maxMatch = 3, 258
	adlerModulus       = 65521
)

// compressor writes a zlib stream (RFC 1950 and 1951) whose only matches are runs of zeros. It never searches, and
// its work, the checksum included, grows with the bytes between the runs.
type compressor struct {
	literals []byte
	runs     []run
	// zeros counts those that follow the literals and are not yet a run.
	zeros int

	out       []byte
	pending   uint64
	bitCount  uint
	sum, sums uint64
}

// run repeats the zero that ends literals[:after] length more times.
type run struct{ after, length int }

// reset starts a stream at the end of out.
func (c *compressor) reset(out []byte) {
	*c = compressor{literals: c.literals[:0], runs: c.runs[:0], out: append(out, 0x78, 0x01), sum: 1}
}

// reserve makes room for n more literals, and for a word written past them.
func (c *compressor) reserve(n int) { c.literals = slices.Grow(c.literals, n+minRun+8) }

func (c *compressor) flushZeros() {
	if c.zeros >= minRun {
		c.literals = append(c.literals, 0)
		c.runs = append(c.runs, run{len(c.literals), c.zeros - 1})
	} else {
		end := len(c.literals)
		c.literals = binary.LittleEndian.AppendUint64(c.literals, 0)[:end+c.zeros]
	}
	c.zeros = 0
}

func (c *compressor) finish() {
	c.flushZeros()
	c.writeBlock(true)
	c.writeBits(0, 7)
	c.out = binary.BigEndian.AppendUint32(c.out, uint32(c.sums<<16|c.sum))
}

// nextMatch returns the length of a run's first match, which never leaves too little for another.
func nextMatch(length int) int {
	if length <= maxMatch {
		return length
	}
	return min(maxMatch, length-minMatch)
}

// matchSymbol returns a match length's symbol, and the number and the value of its extra bits.
func matchSymbol(length int) (symbol int, extraBits uint, extra uint64) {
	if length == maxMatch {
		return symbolCount - 1, 0, 0
	}
	n := uint(length - minMatch)
	extraBits = uint(max(bits.Len(n)-3, 0))
	return endOfBlock + 1 + int(4*extraBits+n>>extraBits), extraBits, uint64(n & (1<<extraBits - 1))
}

// survey counts the block's symbols, and adds its bytes to the Adler-32 checksum.
func (c *compressor) survey() (counts [symbolCount]int) {
	start, sum, sums := 0, c.sum, c.sums
	for _, r := range c.runs {
		for _, b := range c.literals[start:r.after] {
			counts[b]++
			sum += uint64(b)
			sums += sum
		}
		start = r.after
		sum %= adlerModulus
		sums = (sums + sum*uint64(r.length)) % adlerModulus
		for left := r.length; left > 0; left -= nextMatch(left) {
			symbol, _, _ := matchSymbol(nextMatch(left))
			counts[symbol]++
		}
	}
	c.sum, c.sums = sum, sums
	counts[endOfBlock] = 1
	return counts
}

func (c *compressor) writeBlock(last bool) {
	c.runs = append(c.runs, run{after: len(c.literals)})
	counts := c.survey()
	codes := huffmanCodes(&counts)
	c.writeHeader(last, &codes)
	start := 0
	for _, r := range c.runs {
		c.writeLiterals(c.literals[start:r.after], &codes)
		start = r.after
		for left := r.length; left > 0; left -= nextMatch(left) {
			symbol, extraBits, extra := matchSymbol(nextMatch(left))
			code := codes[symbol]
			// The last bit is 0, the code of the only distance.
			c.writeBits(uint64(code.bits)|extra<<code.length, uint(code.length)+extraBits+1)
		}
	}
	c.writeBits(uint64(codes[endOfBlock].bits), uint(codes[endOfBlock].length))
	c.literals, c.runs = c.literals[:0], c.runs[:0]
}

// writeHeader describes the block's code. Every code length takes four bits: packing them would save 100 bytes.
func (c *compressor) writeHeader(last bool, codes *[symbolCount]code) {
	const dynamicBlock, lengthSymbols, repeatSymbols = 2, 19, 3
	header := uint64(dynamicBlock<<1 | (symbolCount-257)<<3 | (lengthSymbols-4)<<13)
	if last {
		header |= 1
	}
	c.writeBits(header, 17)
	c.writeBits(0, 3*repeatSymbols)
	for range lengthSymbols - repeatSymbols {
		c.writeBits(4, 3)
	}
	for _, code := range codes {
		c.writeBits(uint64(bits.Reverse8(code.length)>>4), 4)
	}
	c.writeBits(uint64(bits.Reverse8(1)>>4), 4) // the distance 1 takes one bit
}

func (c *compressor) writeLiterals(literals []byte, codes *[symbolCount]code) {
	end := len(c.out)
	out := slices.Grow(c.out, 2*len(literals)+8)
	out = out[:cap(out)]
	pending, count := c.pending, c.bitCount
	// Three codes of 15 bits fit beside the 7 that may be pending.
	for ; len(literals) >= 3; literals = literals[3:] {
		x, y, z := codes[literals[0]], codes[literals[1]], codes[literals[2]]
		pending |= (uint64(x.bits) | (uint64(y.bits)|uint64(z.bits)<<(y.length&63))<<(x.length&63)) << (count & 63)
		count += uint(x.length + y.length + z.length)
		binary.LittleEndian.PutUint64(out[end:], pending)
		end += int(count / 8)
		pending >>= count & 56
		count &= 7
	}
	c.out, c.pending, c.bitCount = out[:end], pending, count
	for _, b := range literals {
		c.writeBits(uint64(codes[b].bits), uint(codes[b].length))
	}
}

func (c *compressor) writeBits(value uint64, count uint) {
	pending, total := c.pending|value<<(c.bitCount&63), c.bitCount+count
	c.out = binary.LittleEndian.AppendUint64(c.out, pending)[:len(c.out)+int(total/8)]
	c.pending, c.bitCount = pending>>(total&56), total&7
}
