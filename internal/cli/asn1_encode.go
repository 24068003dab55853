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

type encodeFlags struct {
	specFlags
	lenient bool
}

func asn1EncodeCommand() *cobra.Command {
	var f encodeFlags
	cmd := &cobra.Command{
		Use:   "encode --spec SPEC... --type T --rule RULE [FILE]",
		Short: "Encode JSON values, each as a line of hex",
		Long: `Encode reads JSON values, as decode and random write them, and prints one line of
hex for each. No FILE means standard input.

Strings that decode has opened are closed again. A payload names its own type, so
--open and --nested are needed only for one that was written without "_type".

A bad value is reported on standard error with its line, and the rest go on.`,
		Example: "  busyhour asn1 random --spec specs/ngap --type NGAP-PDU |\n" +
			"    busyhour asn1 encode --spec specs/ngap --type NGAP-PDU --rule aper",
		RunE: func(_ *cobra.Command, files []string) error {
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
			return out.close(eachFile(files, out.report, func(r io.Reader, name string) error {
				return f.encodeAll(out, encoder, out.live(r), name)
			}))
		},
	}
	f.addCodingTo(cmd)
	cmd.Flags().BoolVar(&f.lenient, "lenient", false, "write values that break their constraints, as decode --lenient gives them")
	cmd.Flags().Var(&f.opens, "open", "the type of the payloads at a path that name none, as `PATH=TYPE[:RULE]` (repeatable)")
	cmd.Flags().BoolVar(&f.nested, "nested", false, "give a payload that names no type the one that decode --nested would")
	return cmd
}

// jsonPerOctet is how much longer than its encoding a value's JSON may be.
const jsonPerOctet = 4

func (f *encodeFlags) encodeAll(out *messageOutput, encoder *transcode.Encoder, r io.Reader, name string) error {
	options := input.Options{MaxSize: jsonPerOctet * min(f.limits.MaxSize, 1<<28), RaiseLimit: "--max-size"}
	options.Warn = func(err *input.Error) { out.warn(err) }
	_, arrayErr := interpret.ParseJSON(encoder.Type, []byte("[]"), nil) // nil for a list, whose size only encoding checks
	for m, err := range input.JSONValues(r, name, options, arrayErr) {
		if err != nil {
			out.report(err)
			continue
		}
		encoded, err := encoder.Encode(m.Bytes, func(problem error) { out.warn(transcode.WarningAt(m.Place, problem)) })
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
