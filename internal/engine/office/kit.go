package office

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/docmill/docmill/internal/config"
)

// The slots of LibreOfficeKit's two tables of functions, which only ever grow at the end.
const (
	officeGetError            = 3
	officeLoadWithOptions     = 4
	officeFreeError           = 5
	officeRegisterCallback    = 6
	officeSetOptionalFeatures = 8
	officeSetPassword         = 9

	documentDestroy          = 1
	documentSaveAs           = 2
	documentGetParts         = 4
	documentRegisterCallback = 14
	documentPostCommand      = 17
	documentGetCommandValues = 23
)

const (
	// featurePasswords has both kinds of password asked for by callback, in place of a dialog.
	featurePasswords      = 3
	eventCommandResult    = 16
	eventPasswordToOpen   = 20
	eventPasswordToModify = 21
)

// handle is a LibreOfficeKit office or document.
type handle struct {
	table *[documentGetCommandValues + 1]uintptr
}

func bind[Func any](h *handle, slot int) (f Func) {
	purego.RegisterFunc(&f, h.table[slot])
	return f
}

// kit is the LibreOffice of this process. It is never shut down: a worker ends by being killed.
type kit struct {
	office *handle
	fonts  *Fonts
	// callback is onEvent, for LibreOffice to call.
	callback    uintptr
	commandDone chan struct{}

	load        func(office *handle, url, options string) *handle
	setPassword func(office *handle, url string, password *byte)

	// The callback uses these during a load. For a DOC file its own argument is no URL, and would crash the answer.
	url, password string
	asked         int
}

func startKit(engines config.Engines) (*kit, error) {
	program, library, err := locate(engines)
	if err != nil {
		return nil, err
	}
	profile := filepath.Join(os.TempDir(), "profile")
	if err := errors.Join(writeProfile(profile), configureFonts(engines)); err != nil {
		return nil, err
	}
	loaded, err := purego.Dlopen(library, purego.RTLD_LAZY)
	if err != nil {
		return nil, unavailable(err.Error())
	}
	var hook func(program, profile string) *handle
	purego.RegisterLibFunc(&hook, loaded, "libreofficekit_hook_2")
	k := &kit{}
	k.callback = purego.NewCallback(k.onEvent)
	restoreSignals := saveSignals()
	k.office = hook(program, fileURL(profile))
	restoreSignals()
	if k.office == nil {
		return nil, unavailable("it did not start")
	}
	k.load = bind[func(*handle, string, string) *handle](k.office, officeLoadWithOptions)
	k.setPassword = bind[func(*handle, string, *byte)](k.office, officeSetPassword)
	bind[func(*handle, uintptr, uintptr)](k.office, officeRegisterCallback)(k.office, k.callback, 0)
	bind[func(*handle, uint64)](k.office, officeSetOptionalFeatures)(k.office, featurePasswords)
	if k.fonts, err = loadFonts(profile); err != nil {
		return nil, unavailable(err.Error())
	}
	return k, nil
}

// onEvent notes the end of a command, and answers requests for a password.
// A wrong one is asked for again, and no answer then ends the load.
func (k *kit) onEvent(event int32, _, _ uintptr) {
	switch event {
	case eventCommandResult:
		select {
		case k.commandDone <- struct{}{}:
		default:
		}
	case eventPasswordToOpen:
		var answer *byte
		if k.asked++; k.asked == 1 && k.password != "" {
			answer, _ = unix.BytePtrFromString(k.password) // one that holds NUL is as good as wrong
		}
		k.setPassword(k.office, k.url, answer)
	case eventPasswordToModify:
		k.setPassword(k.office, k.url, nil)
	}
}

// take copies and frees a text that LibreOffice returned.
func (k *kit) take(text *byte) string {
	defer bind[func(*byte)](k.office, officeFreeError)(text)
	return unix.BytePtrToString(text)
}

// saveSignals returns a function that puts the present signal handlers back. LibreOffice replaces them with ones
// that Go cannot run under, and that answer a crash by trying to recover documents, which can hang.
func saveSignals() (restore func()) {
	const signalSetSize = 8
	var actions [64][4]uint64
	for i := range actions {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(i+1), 0, uintptr(unsafe.Pointer(&actions[i])), signalSetSize, 0, 0)
	}
	return func() {
		for i := range actions {
			// This fails only for SIGKILL and SIGSTOP, which have no handler.
			_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(i+1), uintptr(unsafe.Pointer(&actions[i])), 0, signalSetSize, 0, 0)
		}
	}
}

func fileURL(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return fmt.Sprint(&url.URL{Scheme: "file", Path: path})
}
