package office

import (
	"strings"
	"time"
)

// commandTimeout bounds the wait for a command that LibreOffice may have dropped without a word.
const commandTimeout = time.Minute

// hideChanges lays a text out with its tracked insertions in and its deletions out, as the text outputs have it.
// Unlike accepting the changes, this also works in a protected document.
func (d *Document) hideChanges() error {
	if d.module != writer {
		return nil
	}
	changes := d.kit.take(bind[func(*handle, string) *byte](d.handle, documentGetCommandValues)(d.handle, ".uno:AcceptTrackedChanges"))
	if !strings.Contains(changes, `"index"`) {
		return nil
	}
	// A command runs on LibreOffice's own thread, and only a callback tells when it has.
	listen := bind[func(*handle, uintptr, uintptr)](d.handle, documentRegisterCallback)
	listen(d.handle, d.kit.callback, 0)
	defer listen(d.handle, 0, 0)
	bind[func(*handle, string, string, bool)](d.handle, documentPostCommand)(d.handle,
		".uno:ShowTrackedChanges", `{"ShowTrackedChanges": {"type": "boolean", "value": "false"}}`, true)
	select {
	case <-d.kit.commandDone:
		return nil
	case <-time.After(commandTimeout):
		return failed("it did not hide the tracked changes")
	}
}
