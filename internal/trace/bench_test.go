package trace

import (
	"context"
	"flag"
	"testing"

	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/corpus"
)

var benchCapture = flag.String("capture", "", "the NGAP capture for the benchmark, in place of the corpus's")

// A discarding is an Output that only makes the lines.
type discarding struct {
	recording
	line  []byte
	lines int
}

func (d *discarding) Message(m *Message) error {
	d.line = m.AppendText(d.line[:0])
	d.lines++
	return nil
}

func BenchmarkTrace(b *testing.B) {
	specs := must(compiler.Options{}.Load(corpus.Path(b, "asn1", "specs", "ngap")))
	file := *benchCapture
	if file == "" {
		file = corpus.Path(b, "field", "captures", "ngap-rejects.pcapng")
	}
	out := new(discarding)
	for b.Loop() {
		if err := Run(context.Background(), []string{file}, Options{Specs: specs}, out); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(out.lines), "ns/message")
}
