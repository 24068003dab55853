package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/table"
	"github.com/busyhour/busyhour/internal/traffic"
	"github.com/busyhour/busyhour/internal/transcode"
)

// decodeFlags are the flags of `asn1 decode`.
type decodeFlags struct {
	specFlags
	hex              string
	from             input.Format
	explain, lenient bool
	table            table.Options
}

func asn1DecodeCommand() *cobra.Command {
	var f decodeFlags
	cmd := &cobra.Command{
		Use:   "decode --spec SPEC... [--type T --rule RULE] [--hex HEX | FILE...]",
		Short: "Show what is in messages, or where they are broken",
		Long: `Decode messages, and print each as JSON. The JSON is indented on a terminal, and
has one line per message otherwise.

The input may be hex, a hex dump, base64, PEM, raw bytes, a file of records, pcap or
pcapng. Its format is detected. With no FILE, standard input is read.

A capture needs no --type or --rule. They are chosen by each packet's headers, or
else by its port, or else by trying each specification. A last line on standard
error counts the packets that were skipped.

A bad message is reported on standard error, and decoding goes on with the next one.
With --lenient, the readable part of it is printed, with a warning for each problem.

With --field, the output is CSV with one row per message. With --each, it has one row
per element of a list. A PATH is a series of names with dots between them:

  *         any alternative of a CHOICE
  **        any depth
  [2]       one element of a list
  [id=85]   the elements that have this id; an IE can also be given by its name
  ../       with --each, the value around the element

With --each, a path starts at the element or at a value that contains it. A capture
also has the fields frame, time, src, dst and protocol.
A FORMAT is one of ` + table.FormatNames() + ".",
		Example: `  busyhour asn1 decode --spec specs/ngap trace.pcap
  busyhour asn1 decode --spec specs/lte-rrc --type DL-DCCH-Message --rule uper --hex 2802 --explain
  busyhour asn1 decode --spec specs/tap3 --type DataInterChange --rule ber CDAAABBB00001
  busyhour asn1 decode --spec specs/f1ap --spec specs/nr-rrc --nested f1ap.pcap
  busyhour asn1 decode --spec specs/ngap --field time --field 'message=*.value:name' --field ue=RAN-UE-NGAP-ID trace.pcap`,
		RunE: func(cmd *cobra.Command, files []string) error {
			isTable := len(f.table.Fields) > 0
			switch {
			case cmd.Flags().Changed("hex") && len(files) > 0:
				return usagef("give --hex or files, not both")
			case isTable && f.explain:
				return usagef("give --field or --explain, not both")
			case !isTable && (cmd.Flags().Changed("each") || f.table.Spreadsheet):
				return usagef("a table needs its columns: give --field NAME=PATH")
			}
			return f.run(files, cmd.Flags().Changed("hex"))
		},
	}
	f.addCodingTo(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.hex, "hex", "", "decode this one message, given as `HEX`")
	flags.Var(&f.from, "from", "the input's `FORMAT`: "+input.FormatNames)
	flags.BoolVar(&f.explain, "explain", false, "print each field with its bit offset, its bits and its value")
	flags.BoolVar(&f.nested, "nested", false,
		"also decode CONTAINING strings, and any known payload whose specification is given")
	flags.Var(&f.opens, "open", "also decode the strings at a path as a type: `PATH=TYPE[:RULE]` (repeatable)")
	flags.Var((*fieldsFlag)(&f.table.Fields), "field", "print CSV, and give it this column: `NAME=PATH[:FORMAT]` (repeatable)")
	flags.StringVar(&f.table.Each, "each", "", "print one row per element of the list at this `PATH`")
	flags.BoolVar(&f.table.Spreadsheet, "spreadsheet", false,
		`write digits as ="001...", so that a spreadsheet does not take them for a number`)
	flags.BoolVar(&f.lenient, "lenient", false, "decode what can be read of a faulty message, with a warning for each problem")
	flags.IntVar(&f.limits.MaxEmptyElements, "max-empty", asn1.DefaultMaxEmptyElements,
		"allow a message at most `N` list elements that take no bits")
	setGroup(cmd, tableGroup, "field", "each", "spreadsheet")
	setGroup(cmd, limitGroup, "max-empty")
	return cmd
}

// A decoding is one run of the command. It implements [transcode.Output].
type decoding struct {
	*decodeFlags
	out     *messageOutput
	reader  traffic.Reader
	decoder *transcode.Decoder
	lines   io.Writer // writes to out, through an indenter if JSON goes to a terminal
}

// run decodes the files, or else the message in --hex.
func (f *decodeFlags) run(files []string, hasHex bool) error {
	// The collector counts the ballast as live, and so runs less often while the heap is small.
	// That halves the time to load a specification. Its pages are never touched, so they cost no memory.
	ballast := make([]byte, 16*mebibyte)
	defer runtime.KeepAlive(ballast)

	d := &decoding{decodeFlags: f, out: newMessageOutput()}
	specs, t, err := f.load()
	if err != nil {
		return err
	}
	d.reader = traffic.Reader{Specs: specs, Type: t, Rule: f.rule.Rule, Limits: f.limits, Format: f.from, Warn: d.out.warn}
	if err := d.prepare(); err != nil {
		return d.close(err)
	}
	if hasHex {
		return d.close(d.readHexFlag())
	}
	return d.close(eachFile(files, d.out.report, d.read))
}

// readHexFlag decodes the message in --hex.
func (d *decoding) readHexFlag() error {
	if strings.TrimSpace(d.hex) == "" {
		// An empty file has no messages, but an empty --hex is one message of no octets.
		empty := input.Message{Place: input.Place{Name: "--hex"}}
		return d.message(traffic.Message{Message: empty, Type: d.reader.Type, Rule: d.reader.Rule})
	}
	if d.from == input.Auto {
		d.reader.Format = input.Hex
	}
	return d.read(strings.NewReader(d.hex), "--hex")
}

// close ends the output. If err is about a missing flag, it returns an error that names the flag.
func (d *decoding) close(err error) error {
	switch {
	case errors.Is(err, transcode.ErrNoType):
		err = errNoType(d.reader.Specs)
	case errors.Is(err, transcode.ErrNoRule):
		err = errNoRule
	}
	return d.out.close(err)
}

// prepare checks every path before there is any output, and then writes the header of a table.
func (d *decoding) prepare() (err error) {
	d.decoder, err = transcode.NewDecoder(&d.reader, transcode.Options{
		Settings: interpret.Settings{Limits: d.limits, Nested: d.nested, Lenient: d.lenient},
		Opens:    d.opens,
		Table:    d.table,
	})
	if err != nil {
		return err
	}
	d.lines = d.out
	if len(d.table.Fields) == 0 {
		d.lines = d.out.jsonLines()
	}
	_, err = d.out.Write(d.decoder.Header())
	return err
}

// read decodes and prints the messages of one file.
func (d *decoding) read(r io.Reader, name string) error {
	if !d.explain {
		return d.decoder.Decode(d, &d.reader, r, name)
	}
	for m, err := range d.reader.Messages(d.out.flushBeforeReads(r), name) {
		if err != nil {
			d.out.report(err)
			continue
		}
		if err := d.message(m); err != nil {
			return err
		}
	}
	return nil
}

// message prints one message. It reports a bad message itself, and returns only
// the errors that end the command.
func (d *decoding) message(m traffic.Message) error {
	if !d.explain {
		return d.decoder.Message(d, m)
	}
	if err := transcode.Check(m); err != nil {
		return err
	}
	d.out.explanationTitle(fmt.Sprintf("%v: %s in %v, %d octets", m.Place, m.Type.Name, m.Rule, len(m.Bytes)))
	problems, decodeErr := interpret.Explain(m.Type, m.Rule, m.Bytes, d.decoder.Next(&m), d.out.explanationLine)
	err := d.out.line(nil)
	for _, problem := range problems {
		d.Warning(transcode.WarningAt(m.Place, problem))
	}
	if decodeErr != nil {
		d.BadMessage(m.Message, decodeErr)
	}
	return err
}

func (d *decoding) Write(text []byte) (int, error) { return d.lines.Write(text) }
func (d *decoding) Flush() error                   { return d.out.Flush() }
func (d *decoding) Warning(err error)              { d.out.warn(err) }
func (d *decoding) BadInput(err error)             { d.out.report(err) }

func (d *decoding) BadMessage(m input.Message, decodeErr error) {
	d.out.report(fmt.Errorf("%v: %w%s", m.Place, decodeErr, d.advice(m, decodeErr)))
}

// advice returns what to try next, to follow the error of a bad message.
// The general advice is given only for the first bad message.
func (d *decoding) advice(m input.Message, decodeErr error) string {
	var located *asn1.Error
	switch {
	case errors.Is(decodeErr, asn1.ErrLimit):
		return ""
	case m.Hint != "":
		return "; " + m.Hint
	case errors.As(decodeErr, &located) && located.Tolerable: // its own text points to --lenient
		return ""
	case !d.explain && !d.out.failed:
		return "; check --type and --rule, or see what came before with --explain"
	}
	return ""
}

// A fieldsFlag collects the values of --field.
type fieldsFlag []table.Field

func (f *fieldsFlag) Set(text string) error {
	field, err := table.ParseField(text)
	*f = append(*f, field)
	return err
}

func (*fieldsFlag) String() string { return "" }
func (*fieldsFlag) Type() string   { return "field" }
