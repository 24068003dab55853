package sctp

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

// parseParts reads a script: "ab-" is a piece, "cd" the end of a message, "!" a restart and "." the end.
func parseParts(script string) []part {
	var parts []part
	for word := range strings.FieldsSeq(script) {
		switch data, more := strings.CutSuffix(word, "-"); {
		case word == "!":
			parts = append(parts, part{event: ErrRestarted})
		case word == ".":
			parts = append(parts, part{event: io.EOF})
		case data != "":
			parts = append(parts, part{Message: Message{Data: []byte(data)}, last: !more})
		}
	}
	return parts
}

// assemble gives an assembler perCall parts at a time, and lists the messages and errors that come out.
func assemble(script string, perCall, batchSize int) []string {
	var results []string
	a := assembler{maxSize: 4}
	batch := make([]Message, batchSize)
	for parts := range slices.Chunk(parseParts(script), perCall) {
		a.parts = parts
		for len(a.parts) > 0 {
			n, err := a.next(batch)
			for _, m := range batch[:n] {
				results = append(results, string(m.Data))
			}
			switch {
			case errors.Is(err, ErrTooLarge):
				results = append(results, "(large)")
			case errors.Is(err, ErrRestarted):
				results = append(results, "(restart)")
			case err != nil:
				return append(results, "("+err.Error()+")")
			}
		}
	}
	return results
}

func TestAssembler(t *testing.T) {
	for script, want := range map[string]string{
		"a b- c- d e . f":      "a bcd e (EOF)",
		"ab- cd abcde x":       "abcd (large) x",
		"x abc- de- f- g y":    "x (large) y",
		"a b- ! c":             "a (restart) c",
		"abcde- ! a":           "(large) (restart) a",
		"a b- .":               "a (unexpected EOF)",
		"abc- de- fghijk- . a": "(large) (EOF)",
	} {
		for perCall := 1; perCall < 8; perCall++ {
			for batchSize := 1; batchSize < 4; batchSize++ {
				if got := strings.Join(assemble(script, perCall, batchSize), " "); got != want {
					t.Errorf("%q, %d parts a call, batches of %d: got %q, want %q", script, perCall, batchSize, got, want)
				}
			}
		}
	}
}

// How the parts fall into system calls and batches must not change what is read.
func FuzzAssembler(f *testing.F) {
	f.Add("a b- c abc- de- f ! g- .", uint8(3), uint8(2))
	f.Fuzz(func(t *testing.T, script string, perCall, batchSize uint8) {
		got, want := assemble(script, int(perCall)+1, int(batchSize)+1), assemble(script, 1, 1)
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
