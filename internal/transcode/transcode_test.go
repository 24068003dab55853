package transcode

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/payload"
	"github.com/busyhour/busyhour/internal/table"
	"github.com/busyhour/busyhour/internal/traffic"
)

const module = `M DEFINITIONS AUTOMATIC TAGS ::= BEGIN
	Report ::= SEQUENCE { level INTEGER (0..200), data OCTET STRING, flags SEQUENCE OF BOOLEAN }
END`

func newReader(t *testing.T, rule asn1.Rule) *traffic.Reader {
	specs, err := compiler.Compile(extract.Source{Name: "m.asn", Text: module})
	if err != nil {
		t.Fatal(err)
	}
	typ, err := specs.Lookup("Report")
	if err != nil {
		t.Fatal(err)
	}
	return &traffic.Reader{Specs: specs, Type: typ, Rule: rule}
}

func reportJSON(level, octets, flags int) string {
	list := strings.TrimSuffix(strings.Repeat("false,", flags), ",")
	return fmt.Sprintf(`{"level":%d,"data":"%s","flags":[%s]}`, level, strings.Repeat("ab", octets), list)
}

// report returns a message. Its level may be outside the range.
func report(t *testing.T, r *traffic.Reader, level, octets, flags int) []byte {
	e := Encoder{Type: r.Type, Rule: r.Rule, Lenient: true}
	message, err := e.Encode([]byte(reportJSON(level, octets, flags)), func(error) {})
	if err != nil {
		t.Fatal(err)
	}
	return message
}

// variedReports returns messages for many batches, with some of each kind that takes a way of its own.
func variedReports(t *testing.T, r *traffic.Reader) (messages [][]byte) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 4 * batchItems {
		level := random.IntN(210) // a few are outside the range
		octets := random.IntN(40)
		flags := random.IntN(5)
		switch {
		case i%700 == 600:
			octets = batchOctets // too long for a batch
		case i == 900:
			flags = 60_000 // in UPER short, but too costly to hold whole
		case 1000 <= i && i < 1008:
			flags = 30_000 // in UPER, more text than a batch holds
		}
		messages = append(messages, report(t, r, level, octets, flags))
	}
	return messages
}

func hexLines(messages [][]byte) (file []byte) {
	for i, m := range messages {
		file = fmt.Appendf(file, "%x\n", m)
		if i%300 == 299 {
			file = append(file, "0a 1\n"...)
		}
	}
	return file
}

func records(messages [][]byte) []byte {
	return append(bytes.Join(messages, nil), 0x30, 0x05)
}

func capture(messages [][]byte) []byte {
	const userLink = 160
	var file bytes.Buffer
	w := pcapgo.NewWriter(&file)
	_ = w.WriteFileHeader(1<<20, userLink) // a buffer does not fail
	for i, m := range messages {
		_ = w.WritePacket(gopacket.CaptureInfo{Timestamp: time.UnixMilli(int64(7 * i)), CaptureLength: len(m), Length: len(m)}, m)
	}
	return file.Bytes()[:file.Len()-1]
}

// A transcript is an Output that keeps all that it is told, in order.
type transcript struct {
	bytes.Buffer
	flushed int          // how much of it
	onFlush func() error // or nil
}

func (o *transcript) Warning(err error)  { fmt.Fprintln(o, "WARNING", err) }
func (o *transcript) BadInput(err error) { fmt.Fprintln(o, "INPUT", err) }

func (o *transcript) BadMessage(m input.Message, err error) { fmt.Fprintln(o, "MESSAGE", m.Place, err) }

func (o *transcript) Flush() error {
	o.flushed = o.Len()
	if o.onFlush != nil {
		return o.onFlush()
	}
	return nil
}

// oneAtATime returns the transcript of a file without a pipeline.
func oneAtATime(t *testing.T, r *traffic.Reader, file []byte, settings interpret.Settings) string {
	var out transcript
	r.Warn = out.Warning
	for m, err := range r.Messages(bytes.NewReader(file), "file") {
		if err != nil {
			out.BadInput(err)
		} else if err := (&Decoder{settings: settings}).Message(&out, m); err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}

func useCores(t *testing.T, cores int) {
	before := runtime.GOMAXPROCS(cores)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestAnyNumberOfCoresSaysTheSame(t *testing.T) {
	for _, c := range []struct {
		name    string
		rule    asn1.Rule
		format  func([][]byte) []byte
		lenient bool
		remark  string
	}{
		{"hex", asn1.UPER, hexLines, false, "MESSAGE"},
		{"records", asn1.BER, records, false, "MESSAGE"},
		{"capture", asn1.UPER, capture, true, "WARNING"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newReader(t, c.rule)
			file := c.format(variedReports(t, r))
			settings := interpret.Settings{Lenient: c.lenient}
			want := oneAtATime(t, r, file, settings)
			if strings.Count(want, `{"level"`) < 3*batchItems || !strings.Contains(want, c.remark) || !strings.Contains(want, "INPUT") {
				t.Fatalf("the file lacks lines or faults: %.2000s", want)
			}
			for _, cores := range []int{1, 4} {
				useCores(t, cores)
				var got transcript
				if err := (&Decoder{settings: settings}).Decode(&got, r, iotest.HalfReader(bytes.NewReader(file)), "file"); err != nil {
					t.Fatal(err)
				}
				compareLines(t, got.String(), want)
			}
		})
	}
}

func compareLines(t *testing.T, got, want string) {
	t.Helper()
	gotLines := strings.Split(got, "\n")
	for i, line := range strings.Split(want, "\n") {
		if i == len(gotLines) || gotLines[i] != line {
			t.Fatalf("line %d should be %.200s", i+1, line)
		}
	}
	if len(got) != len(want) {
		t.Fatalf("there are %d bytes too many", len(got)-len(want))
	}
}

func TestALiveInputIsShownAsItArrives(t *testing.T) {
	r := newReader(t, asn1.UPER)
	messages := [][]byte{report(t, r, 1, 1, 1), report(t, r, 2, 2, 2), report(t, r, 3, 3, 3)}
	for name, format := range map[string]func([][]byte) []byte{
		"hex":     hexLines,
		"capture": func(some [][]byte) []byte { return append(capture(some), 0) },
	} {
		synctest.Test(t, func(t *testing.T) {
			var out transcript
			from, to := io.Pipe()
			ended := make(chan error)
			go func() { ended <- new(Decoder).Decode(&out, r, from, name) }()
			sent := 0
			for count := 1; count <= len(messages); count++ {
				n, _ := to.Write(format(messages[:count])[sent:])
				sent += n
				synctest.Wait()
				if shown := bytes.Count(out.Bytes()[:out.flushed], []byte("\n")); shown != count {
					t.Errorf("%s: %d messages have come, and %d are shown", name, count, shown)
				}
			}
			to.Close()
			if err := <-ended; err != nil {
				t.Error(err)
			}
		})
	}
}

// endless is an input that repeats a line for ever, and counts how much has been read.
type endless struct {
	line string
	read int
}

func (e *endless) Read(b []byte) (int, error) {
	for i := range b {
		b[i] = e.line[(e.read+i)%len(e.line)]
	}
	e.read += len(b)
	return len(b), nil
}

func TestASlowOutputHoldsTheInputUp(t *testing.T) {
	const cores = 4
	useCores(t, cores)
	r := newReader(t, asn1.UPER)
	r.Format = input.Hex
	closed := errors.New("the pipe is closed")
	for _, line := range []string{fmt.Sprintf("%x\n", report(t, r, 1, 100, 1)), "0a 1\n"} {
		synctest.Test(t, func(t *testing.T) {
			failure := make(chan error)
			out := transcript{onFlush: func() error { return <-failure }}
			in := &endless{line: line}
			ended := make(chan error)
			go func() { ended <- new(Decoder).Decode(&out, r, in, "endless") }()

			synctest.Wait()
			const digitsInBatches, lookAhead = 2 * cores * 2 * batchOctets, 512 << 10
			if in.read > digitsInBatches+lookAhead {
				t.Errorf("%d bytes were read while the output was blocked", in.read)
			}
			failure <- closed
			if err := <-ended; !errors.Is(err, closed) {
				t.Errorf("it ended with %v", err)
			}
		})
	}
}

func TestABatchStopsAtItsBoundOfText(t *testing.T) {
	r := newReader(t, asn1.UPER)
	const flags = 30_000
	m := traffic.Message{Message: input.Message{Bytes: report(t, r, 1, 0, flags)}, Type: r.Type, Rule: r.Rule}
	b := newBatch(new(lineWriter))
	for b.hasRoom(len(m.Bytes)) {
		b.addMessage(&m, interpret.Settings{})
	}
	b.decode()
	if line := len(reportJSON(1, 0, flags)); b.next == len(b.items) || len(b.text) > batchText+line {
		t.Errorf("%d of %d messages were decoded, to %d bytes", b.next, len(b.items), len(b.text))
	}
}

func TestNoTypeOrNoRuleEndsIt(t *testing.T) {
	noType := newReader(t, asn1.UPER)
	noType.Type = nil
	for r, want := range map[*traffic.Reader]error{noType: ErrNoType, newReader(t, 0): ErrNoRule} {
		if err := new(Decoder).Decode(new(transcript), r, strings.NewReader("0000\n"), "file"); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

// Each indication's type depends on the setup before it, which is often in another batch.
func TestPayloadsSeeTheirOwnPastOnAnyCore(t *testing.T) {
	specs, err := compiler.Load("../payload/testdata")
	if err != nil {
		t.Fatal(err)
	}
	pdu, _ := specs.Lookup("E2AP-PDU")
	encoder := Encoder{Type: pdu, Rule: asn1.APER}
	var file bytes.Buffer
	send := func(procedure int, ies string) {
		message, err := encoder.Encode(fmt.Appendf(nil, `{"request":{"code":%d,"value":{"protocolIEs":[%s]}}}`, procedure, ies), nil)
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(&file, "%x\n", message)
	}
	const ie = `{"id":%d,"criticality":"reject","value":%s}`
	want := ""
	for i := range 10 * batchItems {
		isKPM := i/300%2 == 0
		if i%300 == 0 {
			function := fmt.Sprintf(`{"ranFunctionID":1,"ranFunctionOID":"1.3.6.1.4.1.53148.1.1.2.%d"}`, 2+i/300%2)
			send(1, fmt.Sprintf(ie, 10, "["+fmt.Sprintf(ie, 8, function)+"]"))
			want += ",\n"
		}
		send(5, fmt.Sprintf(ie+","+ie, 5, "1", 26, `"07"`))
		want += map[bool]string{true: "7,\n", false: ",7\n"}[isKPM]
	}

	useCores(t, 8)
	reader := &traffic.Reader{Specs: specs, Type: pdu, Rule: asn1.APER}
	d, err := NewDecoder(reader, Options{Table: table.Options{Fields: parseFields(t, "**.measurement", "**.parameter")}})
	if err != nil {
		t.Fatal(err)
	}
	var got transcript
	if err := d.Decode(&got, reader, &file, "file"); err != nil || got.String() != want {
		t.Errorf("got %v and\n%.200s", err, &got)
	}
}

func TestPayloadsInAListThatStaysInTheInput(t *testing.T) {
	specs, err := compiler.Compile(extract.Source{Name: "m.asn", Text: `M DEFINITIONS AUTOMATIC TAGS ::= BEGIN
		File ::= SEQUENCE OF SEQUENCE { kind INTEGER, data OCTET STRING }
		Inner ::= INTEGER (0..255) END`})
	if err != nil {
		t.Fatal(err)
	}
	const pairs = 30_000
	content := bytes.Repeat([]byte("\x30\x06\x80\x01\x01\x81\x01\x07"+"\x30\x06\x80\x01\x02\x81\x01\x09"), pairs)
	file := append(append([]byte{0x30, 0x80}, content...), 0, 0)
	reader := &traffic.Reader{Specs: specs, Type: specs.Types[0], Rule: asn1.BER}
	options := Options{Opens: []payload.Open{{Path: "[kind=2].data", Type: "Inner", Rule: asn1.UPER}}}

	for _, c := range []struct {
		table table.Options
		pair  string
	}{
		{table.Options{}, `{"kind":1,"data":"07"},{"kind":2,"data":{"containing":9,"_type":"M.Inner","_rule":"uper"}}`},
		{table.Options{Each: ".", Fields: parseFields(t, "data")}, "07\n9\n"},
	} {
		options.Table = c.table
		d, err := NewDecoder(reader, options)
		if err != nil {
			t.Fatal(err)
		}
		var got transcript
		if err := d.Decode(&got, reader, bytes.NewReader(file), "file"); err != nil || strings.Count(got.String(), c.pair) != pairs {
			t.Errorf("got %v and\n%.300s", err, &got)
		}
	}
}
