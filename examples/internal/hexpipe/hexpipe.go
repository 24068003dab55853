// Package hexpipe lets an example be tried in a shell's pipeline, without a network.
// Messages are lines of hex, as "busyhour asn1" reads and writes them.
package hexpipe

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"io"
	"strings"

	"github.com/busyhour/busyhour/asn1"
)

// Serve passes each message to handle, and writes the answer, if there is one.
func Serve(in io.Reader, out io.Writer, handle func(message []byte) ([]byte, error)) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, 2*asn1.DefaultMaxSize)
	for n := 1; lines.Scan(); n++ {
		message, err := hex.DecodeString(strings.TrimSpace(lines.Text()))
		if err == nil && len(message) > 0 {
			message, err = handle(message)
		}
		if err == nil && len(message) > 0 {
			_, err = fmt.Fprintf(out, "%x\n", message)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
	}
	return lines.Err()
}
