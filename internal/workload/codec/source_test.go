package codec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/megaco"
)

func TestSeveralMessagesWithAnyLineEnd(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		var got []string
		fail := func(err error) { t.Errorf("%q: %v", end, err) }
		source := Source{OnError: fail, Warn: fail, Found: func(m *megaco.Message, in input.Message) {
			got = append(got, fmt.Sprint(m.From, " at ", in.Place.Line))
		}}
		source.Read(strings.NewReader(strings.ReplaceAll("!/1 a\nPN=1{}\n!/1 b\nPN=2{}\n", "\n", end)), "file")
		if want := "[a at 1 b at 3]"; fmt.Sprint(got) != want {
			t.Errorf("%q: got %v, want %s", end, got, want)
		}
	}
}
