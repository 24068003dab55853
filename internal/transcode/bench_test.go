package transcode

import (
	"bytes"
	"io"
	"os"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/table"
	"github.com/busyhour/busyhour/internal/traffic"
)

// discard is an Output that fails a benchmark on any fault.
type discard struct {
	io.Writer
	b *testing.B
}

func (discard) Flush() error                            { return nil }
func (o discard) Warning(error)                         {}
func (o discard) BadInput(err error)                    { o.b.Error(err) }
func (o discard) BadMessage(_ input.Message, err error) { o.b.Error(err) }

// BenchmarkCapture takes a real capture of NGAP to JSON, and to tables. An operation is the whole capture.
func BenchmarkCapture(b *testing.B) {
	specs, err := compiler.Load(corpus.Path(b, "asn1", "specs", "ngap"))
	if err != nil {
		b.Fatal(err)
	}
	file, err := os.ReadFile(corpus.Path(b, "field", "captures", "ngap-rejects.pcapng"))
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct {
		name     string
		isNested bool
		fields   []string
	}{
		{"json", false, nil},
		{"nested", true, nil},
		{"table", false, []string{"time", "src", "*.value:name", "RAN-UE-NGAP-ID", "NAS-PDU", "UserLocationInformation.*.tAI.pLMNIdentity:plmn"}},
		{"any-depth", false, []string{"time", "**.RAN-UE-NGAP-ID", "**.tAC"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			reader := &traffic.Reader{Specs: specs}
			options := Options{Table: table.Options{Fields: parseFields(b, c.fields...)}}
			options.Nested = c.isNested
			decodeRepeatedly(b, reader, options, file)
		})
	}
}

// BenchmarkRecords takes charging records to JSON, and to tables. An operation is 4,000 records.
func BenchmarkRecords(b *testing.B) {
	specs, err := compiler.Load("../../examples/charging/Records.asn")
	if err != nil {
		b.Fatal(err)
	}
	record, err := specs.Lookup("Record")
	if err != nil {
		b.Fatal(err)
	}
	four, err := os.ReadFile("../../examples/charging/records.ber")
	if err != nil {
		b.Fatal(err)
	}
	file := bytes.Repeat(four, 1000)
	for _, c := range []struct {
		name, each string
		fields     []string
	}{
		{"json", "", nil},
		{"table", "", []string{"*.imsi:tbcd", "*.msisdn:address", "*.start:timestamp", "*.seconds", "call.called:address"}},
		{"each", "data.usage", []string{"imsi:tbcd", "msisdn:address", "start:timestamp", "ratingGroup", "downlink"}},
	} {
		b.Run(c.name, func(b *testing.B) {
			reader := &traffic.Reader{Specs: specs, Type: record, Rule: asn1.BER}
			decodeRepeatedly(b, reader, Options{Table: table.Options{Each: c.each, Fields: parseFields(b, c.fields...)}}, file)
		})
	}
}

func decodeRepeatedly(b *testing.B, reader *traffic.Reader, options Options, file []byte) {
	d, err := NewDecoder(reader, options)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if err := d.Decode(discard{io.Discard, b}, reader, bytes.NewReader(file), "file"); err != nil {
			b.Fatal(err)
		}
	}
}

func parseFields(tb testing.TB, texts ...string) (fields []table.Field) {
	for _, text := range texts {
		f, err := table.ParseField(text)
		if err != nil {
			tb.Fatal(err)
		}
		fields = append(fields, f)
	}
	return fields
}
