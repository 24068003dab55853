package cli

import (
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/transcode"
	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
)

func megacoConvertCommand() *cobra.Command {
	var (
		f     megacoFlags
		to    string
		asHex bool
	)
	cmd := &cobra.Command{
		Use:   "convert --to ENCODING [FILE...]",
		Short: "Convert H.248 messages from any encoding to another",
		Long: `Convert H.248 messages from any encoding to another.

A FILE may hold text, binary, hex or JSON, or be a capture or a folder. With no FILE,
standard input is read.

A single message is written as exactly its bytes, unless the output is a terminal.
Otherwise each message is followed by a line break, and binary messages are in hex.

The encodings are ` + codec.Names() + `,
and json.`,
		Example: `  echo '!/1 [192.0.2.1] T=1{C=-{MF=ROOT{E=7{al/of}}}}' | busyhour megaco convert --to pretty
  busyhour megaco convert --to ber --dictionary site.yaml add.txt > add.ber
  busyhour megaco convert --to json trace.pcap`,
		RunE: func(_ *cobra.Command, files []string) (err error) {
			c := &conversion{out: newMessageOutput(), hex: asHex}
			c.to, err = findEncoding("--to", to)
			if err != nil {
				return err
			}
			source, err := f.source(c.out)
			if err != nil {
				return err
			}
			if len(files) == 0 {
				files = []string{stdinName}
			}
			c.option = source.Option
			source.Found = c.message
			readMegaco(source, files, c.out)
			return c.close()
		},
	}
	cmd.Flags().StringVar(&to, "to", "", "the `ENCODING` to write")
	cmd.Flags().BoolVar(&asHex, "as-hex", false, "write each message as a line of hex")
	f.addTo(cmd)
	markRequired(cmd, "to")
	return cmd
}

// A conversion is one run of `megaco convert`.
//
// A single message is written as its exact bytes, and several are written as lines.
// So the first message is held back until we know whether a second one follows.
type conversion struct {
	to     *codec.Encoding
	option binary.Option
	hex    bool
	out    *messageOutput

	count int    // the messages converted so far
	held  []byte // the first message, while it is the only one
}

// message converts one message, and prints it or holds it back.
func (c *conversion) message(m *megaco.Message, in input.Message) {
	b, err := c.to.Append(nil, m, c.option)
	if err == nil && c.to == codec.JSON && in.Packet != nil {
		b, err = transcode.WithPacket(in, "h248", b)
	}
	switch {
	case errors.Is(err, binary.ErrUndefined):
		c.out.report(fmt.Errorf("%s: %w (see --dictionary)", in.Place, err))
		return
	case err != nil:
		c.out.report(fmt.Errorf("%s: %w", in.Place, err))
		return
	}
	c.count++
	if c.count == 1 && !c.out.terminal && !c.hex && c.to != codec.JSON {
		c.held = b
		return
	}
	c.release()
	c.print(b)
}

// release prints the message that was held back, as a line.
func (c *conversion) release() {
	if c.held != nil {
		c.print(c.held)
		c.held = nil
	}
}

// print prints a message as a line. Any error in writing is returned by close.
func (c *conversion) print(b []byte) {
	switch {
	case c.hex || !c.to.IsText:
		_ = c.out.line(hex.AppendEncode(nil, b))
	case c.to == codec.JSON:
		_ = c.out.json(b)
	case c.out.terminal:
		_ = c.out.line(forTerminal(b))
	default:
		_ = c.out.line(b)
	}
}

// forTerminal replaces control characters, with which a message could send commands to the terminal.
func forTerminal(text []byte) []byte {
	for i, c := range text {
		if c < ' ' && c != '\t' && c != '\n' && c != '\r' {
			text[i] = '?'
		}
	}
	return text
}

func (c *conversion) close() error {
	if c.out.failed {
		c.release() // the input had other messages, though they were bad
	}
	_, err := c.out.Write(c.held)
	return c.out.close(err)
}
