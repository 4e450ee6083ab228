package office

import (
	"strings"
	"time"
)

const commandTries = 30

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
	// With a listener the command runs at once, but its report is now and then never delivered. It may be repeated.
	listen := bind[func(*handle, uintptr, uintptr)](d.handle, documentRegisterCallback)
	d.kit.commandDone = make(chan struct{}, 1)
	listen(d.handle, d.kit.callback, 0)
	defer listen(d.handle, 0, 0)
	for range commandTries {
		bind[func(*handle, string, string, bool)](d.handle, documentPostCommand)(d.handle,
			".uno:ShowTrackedChanges", `{"ShowTrackedChanges": {"type": "boolean", "value": "false"}}`, true)
		select {
		case <-d.kit.commandDone:
			return nil
		case <-time.After(time.Second):
		}
	}
	return failed("it did not hide the tracked changes")
}
