package charset

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

func readAll(t *testing.T, r io.Reader) string {
	t.Helper()
	text, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// checkReader reads saved at once, and then byte by byte.
func checkReader(t *testing.T, saved, want string) {
	t.Helper()
	for _, r := range []io.Reader{strings.NewReader(saved), iotest.OneByteReader(strings.NewReader(saved))} {
		if got := readAll(t, NewReader(r)); got != want {
			t.Errorf("NewReader(%q) gives %q, want %q", saved, got, want)
		}
	}
}

func TestReaderAndDecodeAgree(t *testing.T) {
	long := strings.Repeat("x", 5*maxRun)
	for _, c := range []struct{ name, saved, want string }{
		{"empty", "", ""},
		{"one NUL", "\x00", "\x00"},
		{"UTF-8", "aµ\n", "aµ\n"},
		{"UTF-8 with a mark", "\uFEFFaµ", "aµ"},
		{"UTF-16LE with a mark", "\xFF\xFEa\x00\xB5\x00", "aµ"},
		{"UTF-16BE with a mark", "\xFE\xFF\x00a\x00\xB5", "aµ"},
		{"UTF-16LE", "a\x00\xB5\x00", "aµ"},
		{"UTF-16BE", "\x00a\x00\xB5", "aµ"},
		{"UTF-16 that is mostly not ASCII", "a\x00\x16\x04\x16\x04\x16\x04", "aЖЖЖ"},
		{"joined UTF-16 files", "\xFF\xFEa\x00\r\x00\n\x00\xFF\xFEb\x00\x1A\x00", "a\nb"},
		{"invalid UTF-8", "caf\xE9\n", "caf\xE9\n"},
		{"CRLF", "a\r\n\r\nb\r\n", "a\n\nb\n"},
		{"CR", "a\r\rb\r", "a\n\nb\n"},
		{"mixed line ends", "a\n\rb\r\n\nc", "a\n\nb\n\nc"},
		{"end mark", "a\r\n\x1A", "a\n"},
		{"joined files", "\uFEFFa\r\n\x1A\uFEFF\uFEFFb\n\uFEFFc", "a\nb\nc"},
		{"a mark inside a line is data", "\"a\uFEFFb\"", "\"a\uFEFFb\""},
		{"a character that starts like a mark", "\n\uFEFC", "\n\uFEFC"},
		{"half a mark at the end", "a\n\xEF\xBB", "a\n\xEF\xBB"},
		{"long lines", long + "\r\n\uFEFF" + long, long + "\n" + long},
	} {
		t.Run(c.name, func(t *testing.T) {
			checkReader(t, c.saved, c.want)
			if got := string(Decode([]byte(c.saved))); got != c.want {
				t.Errorf("Decode(%q) = %q, want %q", c.saved, got, c.want)
			}
		})
	}
}

func TestDecodeLooksAhead(t *testing.T) {
	for saved, want := range map[string]string{
		"a\r\r\nb\r\r\n":          "a\nb\n",
		"\x16\x04a\x00b\x00c\x00": "Жabc",
	} {
		if got := string(Decode([]byte(saved))); got != want {
			t.Errorf("Decode(%q) = %q, want %q", saved, got, want)
		}
	}
}

// A stalledPipe fails the test if a reader waits for more input.
type stalledPipe struct{ t *testing.T }

func (p stalledPipe) Read([]byte) (int, error) {
	p.t.Error("the reader waits for more input")
	return 0, io.EOF
}

func TestReaderDeliversALineAtOnce(t *testing.T) {
	for saved, want := range map[string]string{
		"ab\n":                "ab\n",
		"ab\r":                "ab\n",
		"ab\r\r":              "ab\n\n",
		"ab\n\xEF":            "ab\n",
		"\xFF\xFEa\x00\r\x00": "a\n",
	} {
		got := make([]byte, len(want))
		_, err := io.ReadFull(NewReader(io.MultiReader(strings.NewReader(saved), stalledPipe{t})), got)
		if string(got) != want || err != nil {
			t.Errorf("%q gives %q and %v, want %q", saved, got, err, want)
		}
	}
}

func TestReaderPassesErrorsOn(t *testing.T) {
	failure := errors.New("disk on fire")
	text, err := io.ReadAll(NewReader(io.MultiReader(strings.NewReader("ab\r\n"), iotest.ErrReader(failure))))
	if string(text) != "ab\n" || !errors.Is(err, failure) {
		t.Errorf("got %q and %v", text, err)
	}
}

func TestExactReader(t *testing.T) {
	for _, saved := range []string{"a\r\n\x1A", "\uFEFFa\r\n\x1A", "\xFF\xFEa\x00\r\x00\n\x00\x1A\x00"} {
		if got := readAll(t, NewExactReader(strings.NewReader(saved))); got != "a\r\n\x1A" {
			t.Errorf("%q gives %q", saved, got)
		}
	}
}

func TestFromWindows1252(t *testing.T) {
	if got, want := string(FromWindows1252([]byte("café\ncaf\xE9 \x96\n"))), "café\ncafé –\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzText holds both forms to a slow and obvious model.
func FuzzText(f *testing.F) {
	f.Add("\uFEFFa\r\n\x1A\uFEFFb\r\r\nc\uFEFF\r")
	f.Add("\xFF\xFEa\x00\r\x00")
	leadingMarks := regexp.MustCompile(`(?m)^\x{FEFF}+`)
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n", EndMark, "")

	f.Fuzz(func(t *testing.T, saved string) {
		streamed := readAll(t, NewReader(strings.NewReader(saved)))
		decoded := string(Decode([]byte(saved)))
		checkReader(t, saved, streamed)
		if strings.ContainsAny(streamed+decoded, "\r"+EndMark) {
			t.Fatalf("%q gives %q and %q", saved, streamed, decoded)
		}
		if !utf8.ValidString(saved) || strings.Contains(saved, "\x00") {
			return // the model does not know UTF-16
		}

		want := leadingMarks.ReplaceAllString(lineEnds.Replace(saved), "")
		if streamed != want || decoded != want && !strings.Contains(saved, "\r\r\n") {
			t.Errorf("%q gives %q and %q, want %q", saved, streamed, decoded, want)
		}
	})
}
