// Package tesseract reads the text of a page with libtesseract. It runs inside workers, on one thread, and keeps
// its engines warm between pages.
package tesseract

import (
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/docmill/docmill/task"
)

const libraryName = "libtesseract.so.5"

// library holds the functions of Tesseract's C API that are used.
type library struct {
	create              func() uintptr
	remove              func(api uintptr)
	initialise          func(api uintptr, dataPath *byte, languages string, mode int32) int32
	loadedLanguages     func(api uintptr) **byte
	deleteTexts         func(texts **byte)
	setVariable         func(api uintptr, name, value string) int32
	setSegmentation     func(api uintptr, mode segmentation)
	setImage            func(api uintptr, pixels *byte, width, height, bytesPerPixel, stride int32)
	setSourceResolution func(api uintptr, dpi int32)
	recognise           func(api, monitor uintptr) int32
	result              func(api uintptr) uintptr
	deleteResult        func(result uintptr)
	next                func(result uintptr, of unit) int32
	begins              func(result uintptr, of unit) int32
	box                 func(result uintptr, of unit, left, top, right, bottom *int32) int32
	confidence          func(result uintptr, of unit) float32
	text                func(result uintptr, of unit) *byte
	deleteText          func(text *byte)
	clear               func(api uintptr)
}

var loadLibrary = sync.OnceValues(func() (*library, error) { return openLibrary(libraryName) })

func openLibrary(name string) (*library, error) {
	// OpenMP reads this as the library loads. Its threads would cost several times the CPU, and the other cores
	// have pages of their own.
	if err := os.Setenv("OMP_THREAD_LIMIT", "1"); err != nil {
		return nil, err
	}
	handle, err := purego.Dlopen(name, purego.RTLD_NOW)
	if err != nil {
		return nil, task.Errorf(task.Internal, "the OCR engine is missing (%v): run `make setup`, or install Tesseract 5, as in `apt-get install tesseract-ocr`", err)
	}
	lib := &library{}
	for symbol, function := range map[string]any{
		"TessBaseAPICreate": &lib.create, "TessBaseAPIDelete": &lib.remove, "TessBaseAPIInit2": &lib.initialise,
		"TessBaseAPIGetLoadedLanguagesAsVector": &lib.loadedLanguages, "TessDeleteTextArray": &lib.deleteTexts,
		"TessBaseAPISetVariable": &lib.setVariable, "TessBaseAPISetPageSegMode": &lib.setSegmentation,
		"TessBaseAPISetImage": &lib.setImage, "TessBaseAPISetSourceResolution": &lib.setSourceResolution,
		"TessBaseAPIRecognize": &lib.recognise, "TessBaseAPIGetIterator": &lib.result,
		"TessResultIteratorDelete": &lib.deleteResult, "TessResultIteratorNext": &lib.next,
		"TessPageIteratorIsAtBeginningOf": &lib.begins, "TessPageIteratorBoundingBox": &lib.box,
		"TessResultIteratorConfidence": &lib.confidence, "TessResultIteratorGetUTF8Text": &lib.text,
		"TessDeleteText": &lib.deleteText, "TessBaseAPIClear": &lib.clear,
	} {
		address, err := purego.Dlsym(handle, symbol)
		if err != nil {
			return nil, fmt.Errorf("%s is not Tesseract 5: %w", name, err)
		}
		purego.RegisterFunc(function, address)
	}
	return lib, nil
}

// nextPointer steps through a C array of pointers.
func nextPointer(p **byte) **byte { return (**byte)(unsafe.Add(unsafe.Pointer(p), unsafe.Sizeof(p))) }
