package trace

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/interpret"
)

// realSpecs returns the published specifications, or skips the test if there is no corpus.
func realSpecs(t *testing.T) *schema.Schema {
	corpus.Path(t)
	return loadRealSpecs()
}

var loadRealSpecs = sync.OnceValue(func() *schema.Schema {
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
		for _, word := range slices.Concat(slices.Collect(maps.Keys(p.types)), slices.Collect(maps.Keys(p.ies)),
			slices.Collect(maps.Keys(p.messages))) {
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
		r := record(Options{Specs: realSpecs(t), Procedures: procedures}, save(t, w.Bytes()))
		check(t, name+" lines", len(r.text), int(w.chunks))
		check(t, name+" faults", r.badInputs, nil)
		checkLines(t, r)
		if mentions(r.contents, "unknown-procedure") || len(procedures.Records(nil, "")) == 0 {
			t.Errorf("%s: not every procedure is known, or none is counted", name)
		}
	}
}

// Two UEs cross in a handover through the core. Then the first makes a path switch, and is released.
func TestHandoversInTheRealProtocols(t *testing.T) {
	for _, p := range []struct {
		pdu, ran, core, first, idAlone                      string
		initial, preparation, allocation, switched, release int // procedure codes
		ranID, coreID, sourceID, bothIDs, nas, container    int // ids of IEs
	}{
		{"NGAP-PDU", "gnb", "amf", "register", "aMF-UE-NGAP-ID", 15, 12, 13, 25, 41, 85, 10, 100, 114, 38, 101},
		{"S1AP-PDU", "enb", "mme", "attach", "mME-UE-S1AP-ID", 12, 0, 1, 3, 23, 8, 0, 88, 99, 26, 104},
	} {
		pdu := must(realSpecs(t).Lookup(p.pdu))
		var w captureWriter
		var want []string
		ie := func(id int, value any) string {
			return fmt.Sprintf(`{"id":%d,"criticality":"reject","value":%s}`, id, must(json.Marshal(value)))
		}
		send := func(ue, from, to, outcome string, code int, ies ...string) {
			text := fmt.Sprintf(`{%q:{"procedureCode":%d,"criticality":"reject","value":{"protocolIEs":[%s]}}}`,
				outcome, code, strings.Join(ies, ","))
			src, _, ppid := nodeOf(from)
			dst, _, _ := nodeOf(to)
			w.chunks++
			w.packet(src, dst, 1, ppid,
				must(interpret.Append(pdu, asn1.APER, nil, must(interpret.ParseJSON(pdu, []byte(text), nil)))))
			want = append(want, ue)
		}
		const request, response = "initiatingMessage", "successfulOutcome"
		const one, two = "imsi-001", "imsi-002"
		source, target, third, core := p.ran+"1", p.ran+"2", p.ran+"3", p.core+"1"
		send(one, source, core, request, p.initial, ie(p.ranID, 1), ie(p.nas, nasOf(p.first+":1")))
		send(two, source, core, request, p.initial, ie(p.ranID, 2), ie(p.nas, nasOf(p.first+":2")))
		send(one, source, core, request, p.preparation, ie(p.coreID, 1), ie(p.ranID, 1), ie(p.container, "aa"))
		send(two, source, core, request, p.preparation, ie(p.coreID, 2), ie(p.ranID, 2), ie(p.container, "bb"))
		send(two, core, target, request, p.allocation, ie(p.coreID, 11), ie(p.container, "bb"))
		send(one, core, target, request, p.allocation, ie(p.coreID, 12), ie(p.container, "aa"))
		send(two, target, core, response, p.allocation, ie(p.coreID, 11), ie(p.ranID, 1))
		send(one, target, core, response, p.allocation, ie(p.coreID, 12), ie(p.ranID, 2))
		send(one, third, core, request, p.switched, ie(p.ranID, 1), ie(p.sourceID, 12))
		send(one, core, third, response, p.switched, ie(p.coreID, 13), ie(p.ranID, 1))
		send(one, core, third, request, p.release, ie(p.bothIDs, map[string]int{p.idAlone: 13}))

		r := record(Options{Specs: realSpecs(t)}, save(t, w.Bytes()))
		check(t, p.pdu+" UEs", r.ues, want)
		check(t, p.pdu+" faults", r.badInputs, nil)
	}
}

func TestF1APWithoutRRCSaysWhatToAdd(t *testing.T) {
	capture := corpus.Path(t, "field", "captures", "f1ap-rrc.pcap")
	f1ap := must(compiler.Options{}.Load(corpus.Path(t, "asn1", "specs", "f1ap")))
	for specs, want := range map[*schema.Schema]int{f1ap: 1, realSpecs(t): 0} {
		warnings := strings.Join(record(Options{Specs: specs}, capture).warnings, "\n")
		check(t, "hints", strings.Count(warnings, "add --spec with NR RRC"), want)
	}
}
