package pdfwrite

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strconv"
	"strings"

	"github.com/docmill/docmill/task"
)

// Overlay lays text over the pages of a PDF that PDFium saved. It only appends to the file, so the pages keep all
// that they had.
type Overlay struct {
	file    *os.File
	objects *objects
	w       *writer
	pages   []leaf
	// resources maps a page's resources to their copy with the font, because many pages may share them.
	resources map[string]withFont
}

// leaf is a page, with the entries that it inherits.
type leaf struct {
	object    ref
	inherited dictionary
}

type withFont struct {
	resources ref
	fontName  string
}

// OpenOverlay opens a PDF that must have that many pages. It is complete after [Overlay.Close].
func OpenOverlay(path string, pages int) (*Overlay, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	o := &Overlay{file: file, resources: map[string]withFont{}}
	size, err := file.Seek(0, io.SeekEnd)
	if err == nil {
		o.objects, err = readObjects(io.NewSectionReader(file, 0, size))
	}
	if err == nil {
		o.findPages(o.catalogue()["/Pages"], dictionary{}, map[ref]bool{})
	}
	if errors.Is(err, errStructure) || err == nil && len(o.pages) != pages {
		err = task.Errorf(task.Corrupt, "the PDF's list of pages is damaged, so it cannot take a text layer: save it again from the program that made it")
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	count, _ := strconv.Atoi(o.objects.trailer["/Size"])
	o.w = newWriter(file, size, count)
	return o, nil
}

func (o *Overlay) dictionary(value string) dictionary {
	return parseDictionary(o.objects.resolve(value))
}

func (o *Overlay) catalogue() dictionary { return o.dictionary(o.objects.trailer["/Root"]) }

// Signed reports whether the PDF says that it holds digital signatures.
func (o *Overlay) Signed() bool {
	return o.number(o.dictionary(o.catalogue()["/AcroForm"])["/SigFlags"]) > 0
}

func (o *Overlay) findPages(node string, inherited dictionary, branches map[ref]bool) {
	object, ok := parseReference(node)
	entries := o.dictionary(node)
	if !ok || branches[object] || len(entries) == 0 {
		return
	}
	if entries["/Kids"] == "" {
		o.pages = append(o.pages, leaf{object, inherited})
		return
	}
	branches[object], inherited = true, maps.Clone(inherited)
	for _, name := range []string{"/Resources", "/MediaBox", "/CropBox", "/Rotate"} {
		inherited[name] = cmp.Or(entries[name], inherited[name])
	}
	for _, kid := range parseArray(o.objects.resolve(entries["/Kids"])) {
		o.findPages(kid, inherited, branches)
	}
}

// Add lays text over a page, counted from 0, and turns it upright.
func (o *Overlay) Add(index int, layer Layer) {
	if len(layer.Lines) == 0 {
		return
	}
	page := o.dictionary(o.pages[index].object.String())
	entry := func(name string) string { return cmp.Or(page[name], o.pages[index].inherited[name]) }
	rotation := (int(o.number(entry("/Rotate"))) + layer.Turn) / 90 & 3 * 90
	resources := o.addFont(entry("/Resources"))

	// The layer comes first, where no state that the page's content leaves behind can move it.
	text := layer.content(o.w.textFont(), resources.fontName, o.shown(entry("/MediaBox"), entry("/CropBox")), rotation)
	contents := []string{page["/Contents"]}
	if own := o.objects.resolve(page["/Contents"]); !strings.HasPrefix(own, "<<") {
		contents = parseArray(own)
	}
	if layer.Replaces {
		text = append(text, "/Span<</ActualText( )>>BDC\n"...)
		contents = append(contents, o.w.stream("", []byte("\nEMC\n")).String())
	}
	page["/Contents"] = fmt.Sprintf("[%s %s]", o.w.deflated("", text), strings.Join(contents, " "))
	page["/Resources"], page["/Rotate"] = resources.resources.String(), strconv.Itoa(rotation)
	o.w.put(o.pages[index].object, "%s", page)
}

func (o *Overlay) addFont(value string) withFont {
	if made, ok := o.resources[value]; ok {
		return made
	}
	resources := o.dictionary(value)
	fonts, name := o.dictionary(resources["/Font"]), layerFont
	for fonts[name] != "" {
		name += "x"
	}
	fonts[name] = o.w.textFont().object.String()
	resources["/Font"] = fonts.String()
	o.resources[value] = withFont{o.w.add("%s", resources), name}
	return o.resources[value]
}

func (o *Overlay) number(value string) float64 {
	number, _ := strconv.ParseFloat(o.objects.resolve(value), 32)
	return number
}

// shown returns the part of a page that viewers show.
func (o *Overlay) shown(mediaBox, cropBox string) box {
	letter := box{0, 0, 612, 792}
	media := cmp.Or(o.box(mediaBox).orNone(), letter)
	crop := cmp.Or(o.box(cropBox).orNone(), media)
	both := box{max(media.left, crop.left), max(media.bottom, crop.bottom), min(media.right, crop.right), min(media.top, crop.top)}
	return cmp.Or(both.orNone(), media)
}

func (o *Overlay) box(value string) box {
	sides := parseArray(o.objects.resolve(value))
	if len(sides) != 4 {
		return box{}
	}
	x0, y0, x1, y1 := o.number(sides[0]), o.number(sides[1]), o.number(sides[2]), o.number(sides[3])
	return box{min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)}
}

// orNone returns the zero box in place of an empty one.
func (b box) orNone() box {
	if b.left < b.right && b.bottom < b.top {
		return b
	}
	return box{}
}

// Close finishes the PDF.
func (o *Overlay) Close() error {
	if len(o.w.offsets) == 0 {
		return o.file.Close()
	}
	trailer := o.objects.trailer
	delete(trailer, "/Size")
	trailer["/Prev"] = strconv.FormatInt(o.objects.table, 10)
	return errors.Join(o.w.finish(trailer.entries()), o.file.Close())
}
