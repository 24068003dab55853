package codec

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
)

func read(text string) (samples []Sample, faults []error) {
	note := func(err error) { faults = append(faults, err) }
	source := Source{EitherDialect: true, OnError: note, Warn: note, Found: func(m *megaco.Message, in input.Message) {
		samples = append(samples, Sample{m, in.Place})
	}}
	source.Read(strings.NewReader(text), "input")
	return samples, faults
}

func TestTheCallFlowFitsEveryEncodingAndDialect(t *testing.T) {
	samples, faults := read(CallFlow)
	if len(faults) > 0 || len(samples) != strings.Count(CallFlow, "\n!/") {
		t.Fatalf("%d messages, and %v", len(samples), faults)
	}
	for _, dialect := range []binary.Dialect{binary.Standard, binary.OTP} {
		for _, set := range NewSets(samples, binary.Option{Dialect: dialect}, true) {
			if rec := set.Bench(time.Microsecond); rec.Status != measure.OK || int(rec.Metrics[Messages]) != len(samples) {
				t.Errorf("%s: %s %s", set.Name(), rec.Reason, set.Warning())
			}
		}
	}
}

// A codec that is quick only on short, plain messages should not pass for quick.
func TestTheCallFlowIsVaried(t *testing.T) {
	samples, _ := read(CallFlow)
	var all []byte
	byVersion := map[int]int{}
	for _, sample := range samples {
		byVersion[sample.Message.Version]++
		text, err := Pretty.Append(nil, sample.Message, binary.Option{})
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, text...)
	}
	for version := 1; version <= 3; version++ {
		if byVersion[version] < 10 {
			t.Errorf("%d messages have version %d", byVersion[version], version)
		}
	}
	const meanOfOTPs = 336 // bytes of pretty text, in the set that OTP measures itself with
	if mean := len(all) / len(samples); mean < meanOfOTPs*95/100 || mean > meanOfOTPs*105/100 {
		t.Errorf("a message has %d bytes on average", mean)
	}
	words := strings.FieldsFunc(string(all), func(r rune) bool { return !unicode.IsLetter(r) })
	for keyword := range strings.FieldsSeq(`
		Transaction Reply Pending TransactionResponseAck Segment Authentication Error
		Add Modify Move Subtract AuditValue AuditCapability Notify ServiceChange
		Media Local Remote LocalControl TerminationState Modem Mux Events EventBuffer ObservedEvents
		Embed Signals SignalList DigitMap Audit Statistics Packages
		Topology Priority Emergency IEPSCall ContextAttr ContextAudit RegulatedNotify SPADirection`) {
		if !slices.Contains(words, keyword) {
			t.Errorf("no message has %s", keyword)
		}
	}
}

func TestAWrongAnswerIsNotMeasured(t *testing.T) {
	set := &Set{Encoding: Compact, Messages: [][]byte{[]byte("!/1 gw PN=01{}")}} // comes back as PN=1
	for _, rec := range []measure.Record{set.Bench(time.Microsecond), Mstone([]*Set{set}, 1, 1, time.Minute)} {
		if rec.Status != measure.Failed || !strings.Contains(rec.Reason, "not encoded as it came") || len(rec.Metrics) > 0 {
			t.Errorf("%s: %+v", rec.Bench, rec)
		}
	}
}

func TestAFileAsPeopleSaveIt(t *testing.T) {
	const clean = "!/1 gw\nPN=1{}\n!/1 gw\nPN=2{}\n"
	for name, text := range map[string]string{
		"CRLF and a mark": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n") + "\x1a",
		"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"a comment":       "\n; two messages\n\n" + strings.ToLower(clean),
		"hex":             "212f3120677720504e3d317b7d\n212f3120677720504e3d327b7d\n",
	} {
		samples, faults := read(text)
		if len(faults) > 0 || len(samples) != 2 || samples[1].Message.Transactions[0].(*megaco.Pending).ID != 2 {
			t.Errorf("%s: %d messages, and %v", name, len(samples), faults)
		}
	}
}

// FuzzSource requires that no input passes in silence.
func FuzzSource(f *testing.F) {
	f.Add("Title\n!/1 gw PN=1{}\nAU=0x1 !/1 gw K{")
	f.Add(`{"version":1} {"value":{}}`)
	f.Add("3014a112800101a10484020a1ba207a105a10380010b\n")
	f.Fuzz(func(t *testing.T, text string) {
		if samples, faults := read(text); len(samples)+len(faults) == 0 {
			t.Error("neither a message nor a fault")
		}
	})
}
