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
		Long: `Decode prints each message as JSON: one a line when piped, indented on a terminal.

Input is told apart by content: hex in any habit, dumps, base64, PEM, raw bytes,
files of records, pcap and pcapng. No FILE means standard input.

A capture needs no --type or --rule: its headers select them, or else the port, or
else whichever specification decodes the message. A last line on standard error
counts what was passed over.

A bad message is reported on standard error, and the rest go on. With --lenient,
all of it that can be read is printed, with a warning for each problem.

With --field it prints CSV: a row for each message, or with --each for each element
of a list. A PATH is names with dots between them. In it, * is any alternative, ** any
depth, [2] an element and [id=85] those with that id. An IE may go by its name. With
--each, a path starts at the element or at a value around it, and ../ steps out.
A capture also has frame, time, src, dst and protocol.
A FORMAT is one of ` + table.FormatNames() + ".",
		Example: `  busyhour asn1 decode --spec specs/ngap trace.pcap
  busyhour asn1 decode --spec specs/lte-rrc --type DL-DCCH-Message --rule uper --hex 2802 --explain
  busyhour asn1 decode --spec specs/tap3 --type DataInterChange --rule ber CDAAABBB00001
  busyhour asn1 decode --spec specs/f1ap --spec specs/nr-rrc --nested f1ap.pcap
  busyhour asn1 decode --spec specs/ngap --field time --field 'message=*.value:name' --field ue=RAN-UE-NGAP-ID trace.pcap`,
		RunE: func(cmd *cobra.Command, files []string) error {
			switch isTable := len(f.table.Fields) > 0; {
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
	flags.StringVar(&f.hex, "hex", "", "one message, as `HEX`")
	flags.Var(&f.from, "from", "the input's `FORMAT`: "+input.FormatNames)
	flags.BoolVar(&f.explain, "explain", false, "print each field with its bit offset, its bits and its value")
	flags.BoolVar(&f.nested, "nested", false, "open CONTAINING strings in place, and the known payloads whose specification is given")
	flags.Var(&f.opens, "open", "decode the strings at a path in place, as `PATH=TYPE[:RULE]` (repeatable)")
	flags.Var((*fieldsFlag)(&f.table.Fields), "field", "print CSV, with this column, as `NAME=PATH[:FORMAT]` (repeatable)")
	flags.StringVar(&f.table.Each, "each", "", "make a row of each element of the list at this `PATH`")
	flags.BoolVar(&f.table.Spreadsheet, "spreadsheet", false, `write digits as ="001...", so that a spreadsheet does not take them for a number`)
	flags.BoolVar(&f.lenient, "lenient", false, "read past a sender's faults, with a warning for each")
	flags.IntVar(&f.limits.MaxEmptyElements, "max-empty", asn1.DefaultMaxEmptyElements, "the most list elements that take no bits, `N` in a message")
	return cmd
}

// A decoding is one run of the command, and its [transcode.Output].
type decoding struct {
	*decodeFlags
	out     *messageOutput
	reader  traffic.Reader
	decoder *transcode.Decoder
	lines   io.Writer // to out; for JSON on a terminal, by way of an indenter
}

func (f *decodeFlags) run(files []string, fromFlag bool) (err error) {
	// The collector counts this as live, and so runs less often while the heap is small.
	// That halves the time to load a specification. The memory is never touched.
	ballast := make([]byte, 16<<20)
	defer runtime.KeepAlive(ballast)

	d := &decoding{decodeFlags: f, out: newMessageOutput()}
	specs, t, err := f.load()
	if err != nil {
		return err
	}
	d.reader = traffic.Reader{Specs: specs, Type: t, Rule: f.rule.Rule, Limits: f.limits, Format: f.from, Warn: d.out.warn}
	err = d.prepare()
	switch {
	case err != nil:
	case !fromFlag:
		err = eachFile(files, d.out.report, d.read)
	case strings.TrimSpace(f.hex) == "":
		empty := input.Message{Place: input.Place{Name: "--hex"}}
		err = d.message(traffic.Message{Message: empty, Type: d.reader.Type, Rule: d.reader.Rule})
	default:
		if f.from == input.Auto {
			d.reader.Format = input.Hex
		}
		err = d.read(strings.NewReader(f.hex), "--hex")
	}
	switch {
	case errors.Is(err, transcode.ErrNoType):
		err = errNoType(specs)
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

func (d *decoding) read(r io.Reader, name string) error {
	if !d.explain {
		return d.decoder.Decode(d, &d.reader, r, name)
	}
	for m, err := range d.reader.Messages(d.out.live(r), name) {
		if err != nil {
			d.out.report(err)
		} else if err := d.message(m); err != nil {
			return err
		}
	}
	return nil
}

// message prints one. It returns only errors that end the command.
func (d *decoding) message(m traffic.Message) error {
	if !d.explain {
		return d.decoder.Message(d, m)
	}
	if err := transcode.Check(m); err != nil {
		return err
	}
	d.out.explanationTitle(fmt.Sprintf("%v: %s in %v, %d octets", m.Place, m.Type.Name, m.Rule, len(m.Bytes)))
	problems, fault := interpret.Explain(m.Type, m.Rule, m.Bytes, d.decoder.Next(&m), d.out.explanationLine)
	err := d.out.line(nil)
	for _, problem := range problems {
		d.Warning(transcode.WarningAt(m.Place, problem))
	}
	if fault != nil {
		d.BadMessage(m.Message, fault)
	}
	return err
}

func (d *decoding) Write(text []byte) (int, error) { return d.lines.Write(text) }
func (d *decoding) Flush() error                   { return d.out.Flush() }
func (d *decoding) Warning(err error)              { d.out.warn(err) }
func (d *decoding) BadInput(err error)             { d.out.report(err) }

func (d *decoding) BadMessage(m input.Message, fault error) {
	d.out.report(fmt.Errorf("%v: %w%s", m.Place, fault, d.advice(m, fault)))
}

func (d *decoding) advice(m input.Message, fault error) string {
	var located *asn1.Error
	switch {
	case errors.Is(fault, asn1.ErrLimit):
		return ""
	case m.Hint != "":
		return "; " + m.Hint
	case errors.As(fault, &located) && located.Tolerable: // it points to --lenient
		return ""
	case !d.explain && !d.out.failed:
		return "; check --type and --rule, or see what came before with --explain"
	}
	return ""
}

type fieldsFlag []table.Field

func (f *fieldsFlag) Set(text string) error {
	field, err := table.ParseField(text)
	*f = append(*f, field)
	return err
}

func (*fieldsFlag) String() string { return "" }
func (*fieldsFlag) Type() string   { return "field" }
