package office

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type setting struct{ path, name, value string }

var settings = []setting{
	// A document loads nothing that it links to, and runs nothing.
	{"Office.Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"},
	{"Office.Common/Security/Scripting", "DisableMacrosExecution", "true"},
	{"Office.Common/Security/Scripting", "DisableActiveContent", "true"},
	{"Office.Common/Security/Scripting", "MacroSecurityLevel", "3"},
	{"Office.Writer/Content/Update", "Link", "2"}, // never
	{"Office.Calc/Content/Update", "Link", "1"},   // never
	{"Office.Writer/Filter/Import/VBA", "Load", "false"},
	{"Office.Calc/Filter/Import/VBA", "Load", "false"},
	{"Office.Impress/Filter/Import/VBA", "Load", "false"},
	{"Office.Java/VirtualMachine", "Enable", "false"},

	// Han characters of no stated language get their Simplified forms.
	{"Office.Linguistic/General", "DefaultLocale_CJK", "zh-CN"},
	{"Setup/L10N", "ooSetupSystemLocale", "en-US"},

	// Work that serves only a person at a screen.
	{"Setup/Office", "ooSetupInstCompleted", "true"},
	{"Setup/Product", "ooSetupLastVersion", "999.0"}, // after an upgrade, it tests its graphics
	{"Office.Common/Misc", "FirstRun", "false"},
	{"Office.Common/Misc", "UseLocking", "false"},
	{"Office.Common/Misc", "UseDocumentSystemFileLocking", "false"},
	{"Office.Common/History", "PickListSize", "0"},
	{"Office.Common/Save/Document", "GenerateThumbnail", "false"},
	{"Office.Common/Undo", "Steps", "0"},
	{"Office.Linguistic/SpellChecking", "IsSpellAuto", "false"},
	{"Office.Linguistic/GrammarChecking", "IsAutoCheck", "false"},
	{"Office.Writer/AutoFunction/Completion", "Enable", "false"},
	{"Office.Writer/AutoFunction/Completion", "CollectWords", "false"},
	{"Office.Writer/Layout/Window", "ShowRulers", "false"},
	{"Office.Views/Windows/*['swriter/10336']", "Visible", "false"}, // the sidebar
	{"Office.Views/Windows/*['scalc/10336']", "Visible", "false"},
	{"Office.Views/Windows/*['simpress/10336']", "Visible", "false"},
	{"Office.UI.WriterWindowState/UIElements/States/*['private:resource/statusbar/statusbar']", "Visible", "false"},
}

func writeProfile(dir string) error {
	var xcu strings.Builder
	xcu.WriteString(`<?xml version="1.0" encoding="UTF-8"?><oor:items xmlns:oor="http://openoffice.org/2001/registry">`)
	for _, s := range settings {
		fmt.Fprintf(&xcu, `<item oor:path="/org.openoffice.%s"><prop oor:name="%s" oor:op="fuse"><value>%s</value></prop></item>`,
			s.path, s.name, s.value)
	}
	xcu.WriteString(`</oor:items>`)
	user := filepath.Join(dir, "user")
	if err := os.MkdirAll(user, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(user, "registrymodifications.xcu"), []byte(xcu.String()), 0o600)
}
