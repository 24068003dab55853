package input

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

// transcript returns a line for each thing that reading r yields, in order.
func transcript(r io.Reader, opts Options) []string {
	var lines []string
	opts.Warn = func(e *Error) { lines = append(lines, "warning: "+e.Error()) }
	for m, err := range Messages(r, "f", opts) {
		if err != nil {
			lines = append(lines, "error: "+err.Error())
		} else {
			lines = append(lines, fmt.Sprintf("%v = %x", m.Place, m.Bytes))
		}
	}
	return lines
}

// check compares the transcript of in with want, whose errors and warnings need
// only be the start of those that come.
func check(t *testing.T, in string, opts Options, want ...string) {
	t.Helper()
	got := transcript(strings.NewReader(in), opts)
	ok := len(got) == len(want)
	for i := 0; ok && i < len(want); i++ {
		ok = got[i] == want[i] || !strings.HasPrefix(want[i], "f") && strings.HasPrefix(got[i], want[i])
	}
	if !ok {
		t.Errorf("%.300q gives\n\t%.2000s\nwant\n\t%.2000s", in, strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

func unhex(s string) string {
	b, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	if err != nil {
		panic(err)
	}
	return string(b)
}

func gzipped(s string) string {
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	_, _ = io.WriteString(w, s)
	w.Close()
	return buf.String()
}

func TestRaw(t *testing.T) {
	check(t, "", Options{}, "warning: f: no messages found")
	check(t, "\x00\x15\x00\x33", Options{}, "f = 00150033")
	check(t, "\x5f\x8c", Options{}, "f = 5f8c")
	check(t, "\xff\xfe\x01\x00", Options{}, "f = fffe0100")
	check(t, "00\n", Options{Format: Raw}, "f = 30300a")
	check(t, "\x1f\x8b\x08", Options{Format: Raw}, "f = 1f8b08")
	check(t, "\x00\x01\x02", Options{MaxSize: 2, RaiseLimit: "--max"},
		"error: f: the message is larger than the limit of 2 bytes; raise it with --max")
}

func TestTextThatIsAMessage(t *testing.T) {
	opts := Options{IsMessage: func(head []byte) bool { return bytes.HasPrefix(head, []byte("!/")) }}
	check(t, "\uFEFF!/1\r\n", opts, "f = 212f310d0a")
	check(t, "212f\n", opts, "f:1 = 212f")
}

func TestGzip(t *testing.T) {
	check(t, gzipped("0011\n")+gzipped("2233\n"), Options{}, "f:1 = 0011", "f:2 = 2233")
	check(t, gzipped("\x00\x01"), Options{}, "f = 0001")
	cut := gzipped("0011\n2233")
	check(t, cut[:len(cut)-6], Options{}, "f:1 = 0011", "error: f: the compressed data is cut short")
	check(t, cut[:5], Options{}, "error: f: the gzip header is damaged")
}

func TestReadError(t *testing.T) {
	failure := errors.New("disk on fire")
	var last error
	for _, err := range Messages(io.MultiReader(strings.NewReader("0011\n"), iotest.ErrReader(failure)), "f", Options{}) {
		last = err
	}
	if !errors.Is(last, failure) {
		t.Errorf("got %v, want %v", last, failure)
	}
}

// A message from a pipe must come out before more input is asked for.
func TestDoesNotWaitForMore(t *testing.T) {
	for _, first := range []string{"001122\n", pcapOf(linkRaw, sctpIn4(data(1, flagBegin|flagEnd, "a")))} {
		var asked tripwire
		for _, err := range Messages(io.MultiReader(strings.NewReader(first), &asked), "f", Options{}) {
			if err != nil || bool(asked) {
				t.Errorf("%q: error %v, read on: %v", first, err, asked)
			}
			break
		}
	}
}

type tripwire bool

func (w *tripwire) Read([]byte) (int, error) {
	*w = true
	return 0, io.EOF
}

func TestFormatFlag(t *testing.T) {
	var f Format
	if err := f.Set("PCAPNG"); err != nil || f != Capture {
		t.Errorf("got %q, %v", f, err)
	}
	if err := f.Set("morse"); err == nil || !strings.Contains(err.Error(), "base64") {
		t.Errorf("got %v, want the list of formats", err)
	}
}

// fuzz checks what holds of any input: limits are kept, errors have a place,
// and the caller can stop at any point.
func fuzz(f *testing.F, opts Options, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed), uint8(255))
	}
	opts.MaxSize = 1000
	f.Fuzz(func(t *testing.T, in []byte, stopAfter uint8) {
		for m, err := range Messages(bytes.NewReader(in), "f", opts) {
			if _, ok := errors.AsType[*Error](err); err != nil && !ok || m.Place.Name != "f" || len(m.Bytes) > opts.MaxSize {
				t.Fatalf("got %+v, %v", m, err)
			}
			stopAfter--
			if stopAfter == 0 {
				break
			}
		}
	})
}
