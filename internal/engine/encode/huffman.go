package encode

import (
	"cmp"
	"math/bits"
	"slices"
)

const maxCodeLength = 15

// code is a Huffman code, with its bits in the order in which they are written.
type code struct {
	bits   uint16
	length uint8
}

// huffmanCodes returns the canonical code for these counts, of which two or more must be above zero.
func huffmanCodes(counts *[symbolCount]int) (codes [symbolCount]code) {
	symbols := make([]int, 0, symbolCount)
	for symbol, count := range counts {
		if count > 0 {
			symbols = append(symbols, symbol)
		}
	}
	slices.SortFunc(symbols, func(a, b int) int { return cmp.Or(cmp.Compare(counts[a], counts[b]), cmp.Compare(a, b)) })
	// Rare symbols are taken for more common ones until the tree is shallow enough.
	for floor := 1; ; floor *= 4 {
		depths := leafDepths(counts, symbols, floor)
		if slices.Max(depths) <= maxCodeLength {
			for i, symbol := range symbols {
				codes[symbol].length = depths[i]
			}
			break
		}
	}
	next := uint16(0)
	for length := uint8(1); length <= maxCodeLength; length++ {
		next <<= 1
		for symbol := range codes {
			if codes[symbol].length == length {
				codes[symbol].bits = bits.Reverse16(next) >> (16 - length)
				next++
			}
		}
	}
	return codes
}

// leafDepths builds a Huffman tree over symbols, which are sorted by count. Inner nodes are made in rising weight,
// so the lightest node is always at the head of the leaves or of the inner nodes.
func leafDepths(counts *[symbolCount]int, symbols []int, floor int) []uint8 {
	var weights, parents [2 * symbolCount]int
	for i, symbol := range symbols {
		weights[i] = max(counts[symbol], floor)
	}
	leaves, root := len(symbols), 2*len(symbols)-2
	leaf, inner := 0, leaves
	for node := leaves; node <= root; node++ {
		for range 2 {
			lightest := &inner
			if leaf < leaves && (inner == node || weights[leaf] <= weights[inner]) {
				lightest = &leaf
			}
			weights[node] += weights[*lightest]
			parents[*lightest] = node
			*lightest++
		}
	}
	depths := make([]uint8, root+1)
	for node := root - 1; node >= 0; node-- {
		depths[node] = depths[parents[node]] + 1
	}
	return depths[:leaves]
}
