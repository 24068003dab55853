package trace

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/corpus"
)

var realSpecs = sync.OnceValue(func() *schema.Schema {
	var each []*schema.Schema
	for _, name := range []string{"ngap", "s1ap", "f1ap", "e2ap", "nr-rrc", "lte-rrc", "map-tcap"} {
		each = append(each, must(compiler.Options{}.Load(filepath.Join(corpus.Root(), "asn1", "specs", name))))
	}
	return schema.Merge(each...)
})

func TestTheTableHasTheStandardsNames(t *testing.T) {
	for name, p := range protocols {
		var defined []string
		for _, file := range must(filepath.Glob(corpus.Path(t, "asn1", "specs", name, "*.asn"))) {
			defined = append(defined, strings.Fields(string(must(os.ReadFile(file))))...)
		}
		for _, word := range slices.Concat(slices.Collect(maps.Keys(p.types)), slices.Collect(maps.Keys(p.ies)), slices.Collect(maps.Keys(p.messages))) {
			if !slices.Contains(defined, word) {
				t.Errorf("%s has no %s", name, word)
			}
		}
	}
}

// The corpus's vectors have most procedures, with values that make no sense to the protocol.
func TestEveryVectorHasItsLine(t *testing.T) {
	for name, ppid := range map[string]uint32{"ngap": 60, "s1ap": 18, "f1ap": 62, "e2ap": 70} {
		var w captureWriter
		for line := range bytes.Lines(must(os.ReadFile(corpus.Path(t, "asn1", "vectors", name+".jsonl")))) {
			var vector struct{ Type, Hex string }
			if err := json.Unmarshal(line, &vector); err != nil {
				t.Fatal(err)
			}
			const longest = 60_000 // that one chunk holds
			if octets := must(hex.DecodeString(vector.Hex)); vector.Type == strings.ToUpper(name)+"-PDU" && len(octets) < longest {
				w.chunks++
				w.packet(netip.MustParseAddrPort("10.0.0.1:1"), netip.MustParseAddrPort("10.0.0.2:2"), 1, ppid, octets)
			}
		}
		procedures := &Procedures{Ladders: true}
		r := record(Options{Specs: realSpecs(), Procedures: procedures}, save(t, w.Bytes()))
		check(t, name+" lines", len(r.text), int(w.chunks))
		check(t, name+" faults", r.faults, nil)
		checkLines(t, r)
		if mentions(r.contents, "unknown-procedure") || len(procedures.Records(nil, "")) == 0 {
			t.Errorf("%s: not every procedure is known, or none is counted", name)
		}
	}
}
