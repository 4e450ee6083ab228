package office

import (
	"os"
	"path/filepath"

	"github.com/docmill/docmill/internal/config"
	"github.com/docmill/docmill/internal/engine/worker"
	"github.com/docmill/docmill/task"
)

// usualPlaces are where Debian and Ubuntu, Fedora, and LibreOffice's own packages install it.
var usualPlaces = []string{"/usr/lib/libreoffice", "/usr/lib64/libreoffice", "/opt/libreoffice*"}

// Locate returns the folder of the LibreOffice that would be used, or an error that says what to install.
func Locate(engines config.Engines) (string, error) {
	program, _, err := locate(engines)
	return filepath.Dir(program), err
}

func locate(engines config.Engines) (program, library string, err error) {
	places, problem := usualPlaces, "it is not installed"
	if engines.OfficeDir != "" {
		places, problem = []string{engines.OfficeDir}, "it is not in "+engines.OfficeDir
	}
	for _, place := range places {
		for _, name := range []string{"libmergedlo.so", "libsofficeapp.so"} {
			if found, _ := filepath.Glob(filepath.Join(place, "program", name)); len(found) > 0 {
				library = found[len(found)-1]
				return filepath.Dir(library), library, nil
			}
		}
	}
	return "", "", unavailable(problem)
}

// requireModule checks for Writer, Calc or Impress, without which LibreOffice would call a good file unreadable.
func requireModule(engines config.Engines, m module) error {
	program, _, err := locate(engines)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(program, m.library)); err != nil {
		return unavailable("its part " + m.name + " is not installed")
	}
	return nil
}

// unavailable is transient, so that tasks succeed by themselves once LibreOffice is there.
func unavailable(problem string) error {
	return task.Errorf(task.Internal, "this file needs LibreOffice, but %s: install the packages libreoffice-writer, "+
		"libreoffice-calc and libreoffice-impress, or set DOCMILL_OFFICE_DIR to where it is", problem)
}

// Equip adds to a pool's options what its workers need in order to run LibreOffice.
func Equip(options worker.Options) worker.Options {
	// Whatever its settings, LibreOffice loads the local pictures that a sheet, a slide or an RTF file links to.
	options.Private = true
	options.Env = append(options.Env,
		// Go's preemption signal would be fatal while LibreOffice's handlers are in place, during its start.
		"GODEBUG=asyncpreemptoff=1",
		// Most of LibreOffice's start is page faults, which huge pages make few.
		"GLIBC_TUNABLES=glibc.malloc.hugetlb=1",
		// It would start GnuPG several times, and has no use for any other program either.
		"PATH=/nonexistent",
		"SAL_DISABLE_OPENCL=1", "SAL_DISABLE_PRINTERLIST=1", "SAL_DISABLE_DEFAULTPRINTER=1", "SAL_DISABLE_CUPS=1",
		"SAL_DISABLE_USERMIGRATION=1", "OOO_DISABLE_RECOVERY=1",
	)
	options.Readable = append(options.Readable, "/etc/libreoffice", "/var/lib/libreoffice", "/var/spool/libreoffice")
	if dir, err := Locate(options.Engines); err == nil {
		options.Readable = append(options.Readable, dir)
	}
	return options
}
