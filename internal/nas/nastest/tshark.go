package nastest

import (
	"bytes"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/corpus"
)

// Hex decodes hexadecimal text, which may contain spaces.
func Hex(tb testing.TB, text string) []byte {
	tb.Helper()
	octets, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		tb.Fatal(err)
	}
	return octets
}

// A Field is one line of tshark's dissection.
type Field struct {
	Name string
	Show string // its value, as a display filter writes it
	Line string // the whole line, as Wireshark shows it
	Hex  string
}

// Dissect runs tshark on a capture, and returns the fields of each frame in their order.
func Dissect(tb testing.TB, capture string, options ...string) [][]Field {
	tb.Helper()
	pdml, err := exec.Command("tshark", append(options, "-n", "-T", "pdml", "-r", capture)...).Output()
	if errors.Is(err, exec.ErrNotFound) {
		corpus.Missing(tb, "tshark")
	} else if err != nil {
		tb.Fatalf("tshark: %v", err)
	}

	var frames [][]Field
	decoder := xml.NewDecoder(bytes.NewReader(pdml))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return frames
		}
		if err != nil {
			tb.Fatalf("tshark's output: %v", err)
		}
		element, _ := token.(xml.StartElement)
		switch element.Name.Local {
		case "packet":
			frames = append(frames, nil)
		case "proto", "field":
			values := map[string]string{}
			for _, attribute := range element.Attr {
				values[attribute.Name.Local] = attribute.Value
			}
			last := &frames[len(frames)-1]
			*last = append(*last, Field{Name: values["name"], Show: values["show"], Line: values["showname"], Hex: values["value"]})
		}
	}
}
