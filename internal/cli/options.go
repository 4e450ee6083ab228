package cli

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/docmill/docmill/task"
)

// optionFlags are a task's options, as flags of the same names.
type optionFlags struct {
	options      task.Options
	passwordFile string
}

func (f *optionFlags) add(flags *pflag.FlagSet) {
	o := &f.options
	flags.StringVar(&o.Password, "password", "", "the documents' `password`")
	flags.StringVar(&f.passwordFile, "password-file", "", "a `file` that holds the password, which other users then cannot see")
	flags.StringSliceVar(&o.Languages, "languages", nil, "OCR `languages`, as in eng,chi_sim")
	flags.StringVar(&o.Encoding, "encoding", "", "the `encoding` of text files, as in gb18030")
	flags.StringVar(&o.Pages, "pages", "", "the `pages` to process, as in 1-3,9")
	flags.StringVar((*string)(&o.OCR), "ocr", "", "the OCR `mode`: auto (the default), never or force")
	flags.IntVar(&o.DPI, "dpi", 0, "the resolution of page images (default 150)")
	flags.StringVar((*string)(&o.Format), "format", "", "the `format` of page images: png (the default) or jpeg")
	flags.IntVar(&o.MaxWidth, "maxWidth", 0, "the greatest width of page images, in `pixels`")
	flags.BoolVar(&o.PDFA, "pdfa", false, "write PDF/A")
	flags.BoolVar(&o.SinglePageSheets, "singlePageSheets", false, "put each sheet of a workbook on one page")
}

// read checks the options, and returns them as they were given.
func (f *optionFlags) read() (task.Options, error) {
	options := f.options
	if f.passwordFile != "" {
		content, err := os.ReadFile(f.passwordFile)
		if err != nil {
			return options, usageError{err}
		}
		options.Password = strings.TrimRight(strings.TrimPrefix(string(content), "\ufeff"), "\r\n")
	}
	if _, err := options.Normalize(); err != nil {
		return options, misuse(err)
	}
	return options, nil
}

// misuse words the refusal of a request as a mistake in the flags that made it.
func misuse(err error) error {
	return usagef("%s", strings.NewReplacer("options.", "--", "batchId", "--batch", "callbackUrl", "--callback-url").Replace(task.AsError(err).Message))
}

// optionSpelling lets --max-width stand for --maxWidth.
func optionSpelling(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	return pflag.NormalizedName(cmp.Or(map[string]string{"max-width": "maxWidth", "single-page-sheets": "singlePageSheets"}[name], name))
}

// joinSwitchValues reads `--pdfa true` as `--pdfa=true`, so that every option can be written as a name and a value.
func joinSwitchValues(args []string) []string {
	joined := []string{}
	for i, arg := range args {
		isSwitch := i > 0 && slices.Contains([]string{"--pdfa", "--singlePageSheets", "--single-page-sheets"}, args[i-1])
		if value := strings.ToLower(arg); isSwitch && (value == "true" || value == "false") {
			joined[len(joined)-1] += "=" + value
		} else {
			joined = append(joined, arg)
		}
	}
	return joined
}

// requestFlags are what all the tasks of one command share.
type requestFlags struct {
	optionFlags
	request task.Request
}

func (f *requestFlags) add(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVarP((*string)(&f.request.Type), "type", "t", string(task.Text), "the `type` of work: text, ocr, pdf or images")
	flags.StringVar((*string)(&f.request.Priority), "priority", "", "the `lane`: high, normal or low")
	f.optionFlags.add(flags)
}

// read returns a normalised request without an id or a source. Its priority is empty unless one was given.
func (f *requestFlags) read() (request task.Request, err error) {
	request = f.request
	if request.Options, err = f.optionFlags.read(); err != nil {
		return request, err
	}
	request.TaskID, request.Bucket, request.Key = "any", "any", "any"
	if request, err = request.Normalize(); err != nil {
		return request, misuse(err)
	}
	request.TaskID, request.Bucket, request.Key, request.DocID = "", "", "", ""
	if f.request.Priority == "" {
		request.Priority = ""
	}
	return request, nil
}
