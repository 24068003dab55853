package cli

import (
	"encoding/hex"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/payload"
	"github.com/busyhour/busyhour/internal/transcode"
)

// encodeFlags are the flags of `asn1 encode`.
type encodeFlags struct {
	specFlags
	lenient bool
}

func asn1EncodeCommand() *cobra.Command {
	var f encodeFlags
	cmd := &cobra.Command{
		Use:   "encode --spec SPEC... --type T --rule RULE [FILE]",
		Short: "Encode JSON values, each as a line of hex",
		Long: `Read JSON values, such as those that decode and random print, and print the
encoding of each as one line of hex. With no FILE, standard input is read.

Payloads that decode has opened are encoded back into their strings. Each payload
names its own type in "_type", so --open and --nested are needed only if that is missing.

A bad value is reported on standard error with its line number, and encoding goes on
with the next one.`,
		Example: "  busyhour asn1 random --spec specs/ngap --type NGAP-PDU |\n" +
			"    busyhour asn1 encode --spec specs/ngap --type NGAP-PDU --rule aper",
		RunE: func(_ *cobra.Command, files []string) error {
			return f.run(files)
		},
	}
	f.addCodingTo(cmd)
	cmd.Flags().BoolVar(&f.lenient, "lenient", false,
		"also encode values that break their constraints, such as those from decode --lenient")
	cmd.Flags().Var(&f.opens, "open", "the type of the payloads at a path, if they name none: `PATH=TYPE[:RULE]` (repeatable)")
	cmd.Flags().BoolVar(&f.nested, "nested", false, "if a payload names no type, choose the type as decode --nested does")
	return cmd
}

func (f *encodeFlags) run(files []string) error {
	specs, t, err := f.loadType()
	if err != nil {
		return err
	}
	if f.rule.Rule == 0 {
		return errNoRule
	}
	payloads := payload.NewSession(specs, payload.Options{Nested: f.nested})
	if err := payloads.Open(f.opens, []*schema.Type{t}); err != nil {
		return err
	}

	encoder := &transcode.Encoder{Type: t, Rule: f.rule.Rule, Limits: f.limits, Lenient: f.lenient, Payloads: payloads}
	out := newMessageOutput()
	err = eachFile(files, out.report, func(r io.Reader, name string) error {
		return f.encodeAll(out, encoder, out.flushBeforeReads(r), name)
	})
	return out.close(err)
}

const (
	// jsonPerOctet is how many times longer than its encoding the JSON of a value may be.
	jsonPerOctet = 4
	// maxJSONSize keeps that product within an int of 32 bits.
	maxJSONSize = 1 << 30
)

// encodeAll encodes and prints the values of one file.
func (f *encodeFlags) encodeAll(out *messageOutput, encoder *transcode.Encoder, r io.Reader, name string) error {
	maxSize := jsonPerOctet * min(f.limits.MaxSize, maxJSONSize/jsonPerOctet)
	options := input.Options{MaxSize: maxSize, RaiseLimit: "--max-size"}
	options.Warn = func(err *input.Error) { out.warn(err) }

	// A JSON array is one value if the type is a list, and otherwise a series of values.
	// Parsing an empty array tells which, since only encoding checks the size of a list.
	_, arrayErr := interpret.ParseJSON(encoder.Type, []byte("[]"), nil)
	for m, err := range input.JSONValues(r, name, options, arrayErr) {
		if err != nil {
			out.report(err)
			continue
		}
		encoded, err := encoder.Encode(m.Bytes, func(problem error) {
			out.warn(transcode.WarningAt(m.Place, problem))
		})
		if err != nil {
			out.report(fmt.Errorf("%v: %w", m.Place, err))
			continue
		}
		_, _ = hex.NewEncoder(out).Write(encoded) // the error is sticky
		if err := out.line(nil); err != nil {
			return err
		}
	}
	return nil
}
