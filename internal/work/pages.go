package work

import (
	"slices"
	"strconv"
	"strings"
)

// maxParts bounds a split, because every part downloads the whole source.
const maxParts = 32

// PageSpec writes rising page numbers like the pages option, so that a state stays small.
func PageSpec(pages []int) string {
	var ranges []string
	for start := 0; start < len(pages); {
		end := start
		for end+1 < len(pages) && pages[end+1] == pages[end]+1 {
			end++
		}
		text := strconv.Itoa(pages[start])
		if end > start {
			text += "-" + strconv.Itoa(pages[end])
		}
		ranges = append(ranges, text)
		start = end + 1
	}
	return strings.Join(ranges, ",")
}

// Divide cuts pages into parts of about perPart pages. The count is even, so that two workers finish together.
// It returns nil when the pages are too few to split.
func Divide(pages []int, perPart int) [][]int {
	if len(pages) < 2*perPart {
		return nil
	}
	count := min(len(pages)/perPart&^1, maxParts)
	parts := make([][]int, count)
	for i := range parts {
		parts[i] = slices.Clone(pages[i*len(pages)/count : (i+1)*len(pages)/count])
	}
	return parts
}
