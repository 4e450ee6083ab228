package tesseract

import (
	"errors"
	"image"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/docmill/docmill/task"
)

// segmentation says what Tesseract should expect in an image.
type segmentation int32

const (
	wholePage segmentation = 3
	// rawLine skips the search for lines and words.
	rawLine segmentation = 13
)

const (
	neuralOnly = 1
	// warmEngines bounds the memory that tasks with ever new languages could take.
	warmEngines = 6
)

// engine is a Tesseract handle with a set of languages loaded.
type engine struct {
	*library
	api  uintptr
	name string
}

// warm holds the engines in the order of their last use.
var warm []*engine

func engineFor(languages []string) (*engine, error) {
	name := strings.Join(languages, "+")
	if i := slices.IndexFunc(warm, func(e *engine) bool { return e.name == name }); i >= 0 {
		e := warm[i]
		warm = append(slices.Delete(warm, i, i+1), e)
		return e, nil
	}
	lib, err := loadLibrary()
	if err != nil {
		return nil, err
	}
	e := &engine{library: lib, api: lib.create(), name: name}
	// Initialising succeeds as long as any one of the languages loads.
	var loaded []string
	if e.initialise(e.api, nil, name, neuralOnly) == 0 {
		loaded = e.languages()
	}
	for _, language := range languages {
		if !slices.Contains(loaded, language) {
			e.remove(e.api)
			return nil, task.Errorf(task.LanguageUnavailable,
				"the OCR language %s is not installed: install it, as in `apt-get install tesseract-ocr-%s`, or choose one that `tesseract --list-langs` shows",
				language, strings.ReplaceAll(strings.ToLower(language), "_", "-"))
		}
	}
	e.setVariable(e.api, "debug_file", os.DevNull)
	// The neural engine has no use for the search for fixed pitch.
	e.setVariable(e.api, "textord_all_prop", "1")
	if warm = append(warm, e); len(warm) > warmEngines {
		e.remove(warm[0].api)
		warm = warm[1:]
	}
	return e, nil
}

func (e *engine) languages() []string {
	var names []string
	list := e.loadedLanguages(e.api)
	defer e.deleteTexts(list)
	for name := list; *name != nil; name = nextPointer(name) {
		names = append(names, unix.BytePtrToString(*name))
	}
	return names
}

// read recognises an area of a page. Boxes are in the page's pixels.
func (e *engine) read(page *image.Gray, area image.Rectangle, mode segmentation, dpi int) ([]Line, error) {
	if area = area.Intersect(page.Rect); area.Empty() {
		return nil, nil
	}
	defer e.clear(e.api)
	e.setSegmentation(e.api, mode)
	e.setImage(e.api, &page.Pix[page.PixOffset(area.Min.X, area.Min.Y)], int32(area.Dx()), int32(area.Dy()), 1, int32(page.Stride))
	e.setSourceResolution(e.api, int32(dpi))
	if e.recognise(e.api, 0) != 0 {
		return nil, errors.New("the OCR engine could not process the page")
	}
	table := e.table(e.api, 0)
	defer e.deleteText(table)
	return parseTable(unix.BytePtrToString(table), area.Min), nil
}

// parseTable reads Tesseract's tab-separated output: a row for each block, paragraph, line and word.
func parseTable(table string, origin image.Point) []Line {
	const paragraphRow, lineRow, wordRow = "3", "4", "5"
	var lines []Line
	var line Line
	for row := range strings.Lines(table) {
		fields := strings.SplitN(row, "\t", 12)
		if len(fields) < 12 {
			continue
		}
		number := func(i int) int {
			value, _ := strconv.Atoi(fields[i])
			return value
		}
		box := image.Rect(0, 0, number(8), number(9)).Add(origin.Add(image.Pt(number(6), number(7))))
		switch text := strings.TrimSpace(fields[11]); {
		case fields[0] == paragraphRow:
			line.StartsParagraph = true
		case fields[0] == lineRow:
			line.Box = box
		case fields[0] == wordRow && text != "":
			if len(lines) == 0 || !line.Box.Empty() {
				lines, line = append(lines, line), Line{}
			}
			confidence, _ := strconv.ParseFloat(fields[10], 64)
			last := &lines[len(lines)-1]
			last.Words = append(last.Words, Word{Text: text, Box: box, Confidence: confidence})
		}
	}
	return lines
}
