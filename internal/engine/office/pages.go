package office

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
)

// LibreOffice ends a PDF with one plain table of objects, so its pages can be counted without loading PDFium.
var (
	pdfTrailer = regexp.MustCompile(`(?s)trailer\s*<<.*/Root (\d+) 0 R.*startxref\s+(\d+)\s+%%EOF\s*$`)
	pdfTable   = regexp.MustCompile(`^(xref\n0 \d+\n)`)
	pdfEntry   = regexp.MustCompile(`^(\d{10}) \d{5} n`)
	pdfPages   = regexp.MustCompile(`^\d+ 0 obj\s*<<\s*/Type\s*/Catalog\s*/Pages (\d+) 0 R`)
	pdfCount   = regexp.MustCompile(`(?s)^\d+ 0 obj\s*<<\s*/Type\s*/Pages\b.*?/Count ([1-9]\d*)`)
)

var errIncomplete = errors.New("the PDF that it wrote is not complete")

// countPages follows a PDF from its last line to its page count, which fails unless it was written whole.
func countPages(path string) (int, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	const (
		short     = 2 << 10
		entrySize = 20
		// pageList has room for a reference to each of a million pages.
		pageList = 16 << 20
	)
	find := func(pattern *regexp.Regexp, offset, length int64) []string {
		data, _ := io.ReadAll(io.NewSectionReader(file, offset, length))
		match := pattern.FindStringSubmatch(string(data))
		if match == nil {
			err = errIncomplete
			return make([]string, pattern.NumSubexp()+1)
		}
		return match
	}
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 48)
		return n
	}
	trailer := find(pdfTrailer, max(info.Size()-short, 0), short)
	table := number(trailer[2])
	entries := table + int64(len(find(pdfTable, table, short)[1]))
	object := func(id string) int64 { return number(find(pdfEntry, entries+entrySize*number(id), entrySize)[1]) }
	pages := find(pdfPages, object(trailer[1]), short)[1]
	count := find(pdfCount, object(pages), pageList)[1]
	if err != nil {
		return 0, fmt.Errorf("%w after %d bytes", err, info.Size())
	}
	return int(number(count)), nil
}
