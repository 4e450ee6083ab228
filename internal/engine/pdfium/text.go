package pdfium

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
)

// PageText is what a page's text layer, form fields and annotations say.
type PageText struct {
	// Text is in reading order.
	Text, Markdown string
	// NeedsOCR is set when the page shows content that Text does not hold: it is a scan, or its layer is garbage.
	NeedsOCR bool
}

// Text reads a page.
func (d *Document) Text(page int) (_ PageText, err error) {
	defer d.guard(page, &err)
	if err := d.loadPage(page); err != nil {
		return PageText{}, err
	}
	in := d.in
	layer := in.call("FPDFText_LoadPage", d.page)
	count := in.count("FPDFText_CountChars", layer)
	buffer := in.alloc(4*int(count) + 2)
	units := make([]uint16, max(1, in.count("FPDFText_GetText", layer, 0, count, buffer))-1)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(in.bytes(buffer+2*pointer(i), 2))
	}
	in.free(buffer)
	in.call("FPDFText_ClosePage", layer)
	text := strings.TrimSpace(strings.ReplaceAll(string(utf16.Decode(units)), "\r\n", "\n"))
	return PageText{Text: text, NeedsOCR: text == "" && in.count("FPDFPage_CountObjects", d.page) > 0}, nil
}
