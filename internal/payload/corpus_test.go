package payload_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/payload"
	"github.com/busyhour/busyhour/internal/traffic"
)

func realSpecs(t *testing.T, names ...string) *schema.Schema {
	var each []*schema.Schema
	for _, name := range names {
		each = append(each, must(compiler.Load(corpus.Path(t, "asn1", "specs", name))))
	}
	return schema.Merge(each...)
}

var payloadType = regexp.MustCompile(`"_type":"[^".]+\.([^"]+)"`)

// openAndClose returns the types of the payloads in a message, inner ones first, and checks that they close to the same octets.
func openAndClose(t *testing.T, session *payload.Session, m traffic.Message) string {
	t.Helper()
	settings := interpret.Settings{Nested: true, Payloads: session.Next(&m)}
	text := must(interpret.MarshalJSON(must(interpret.DecodeSmall(m.Type, m.Rule, m.Bytes, settings, nil, func(err error) {
		if !strings.HasPrefix(err.Error(), "a CONTAINING string") { // a test tool has sent some empty
			t.Errorf("%v: %v", m.Place, err)
		}
	}))))
	closing := interpret.Closing{Rule: m.Rule, Lookup: session.Lookup}
	if again := must(interpret.Append(m.Type, m.Rule, nil, must(closing.ParseJSON(m.Type, text)))); !bytes.Equal(again, m.Bytes) {
		t.Errorf("%v encodes to %x, and not to %x", m.Place, again, m.Bytes)
	}
	var names []string
	for _, match := range payloadType.FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	return strings.Join(names, " ")
}

func messagesIn(t *testing.T, specs *schema.Schema, capture string, visit func(traffic.Message)) {
	file := must(os.ReadFile(corpus.Path(t, "field", "captures", capture)))
	reader := traffic.Reader{Specs: specs}
	for m, err := range reader.Messages(bytes.NewReader(file), capture) {
		if err != nil {
			t.Fatal(err)
		}
		visit(m)
	}
}

// The channels are those that tshark shows.
func TestRealF1AP(t *testing.T) {
	specs := realSpecs(t, "f1ap", "nr-rrc")
	session := payload.NewSession(specs, payload.Options{Nested: true})
	got := ""
	messagesIn(t, specs, "f1ap-rrc.pcap", func(m traffic.Message) {
		got += fmt.Sprintf("%d:%s ", m.Packet.Frame, strings.ReplaceAll(openAndClose(t, session, m), "-Message", ""))
	})
	const want = "5:MeasurementTimingConfiguration MIB SIB1 7:SIB2 9:MeasurementTimingConfiguration MIB SIB1 10: " +
		"16:UL-CCCH CellGroupConfig 17:DL-CCCH 19:UL-DCCH 20:DL-DCCH 21:UL-DCCH 22:DL-DCCH 23:UL-DCCH 24:DL-DCCH " +
		"25:UL-DCCH 26:DL-DCCH 27:UL-DCCH 28:UL-DCCH 30: 31:CellGroupConfig 32:DL-DCCH 33:UL-DCCH "
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestRealHandoversAndCapabilities(t *testing.T) {
	specs := realSpecs(t, "ngap", "s1ap", "nr-rrc", "lte-rrc")
	session := payload.NewSession(specs, payload.Options{Nested: true})
	got := map[string]string{}
	for _, protocol := range []string{"ngap", "s1ap"} {
		pdu := must(specs.Lookup(strings.ToUpper(protocol) + "-PDU"))
		for line := range bytes.Lines(must(os.ReadFile(corpus.Path(t, "asn1", "vectors", protocol+".jsonl")))) {
			var v struct{ ID, Type, Origin, Hex, Canonical string }
			if err := json.Unmarshal(line, &v); err != nil {
				t.Fatal(err)
			}
			if v.Origin == "capture" && v.Type == pdu.Name && v.Canonical == "" {
				in := input.Message{Bytes: must(hex.DecodeString(v.Hex)), Place: input.Place{Name: v.ID}}
				got[v.ID] = openAndClose(t, session, traffic.Message{Message: in, Type: pdu, Rule: asn1.APER})
			}
		}
	}
	for id, want := range map[string]string{
		"ngap-real-006": "UE-NR-Capability UE-EUTRA-Capability UERadioAccessCapabilityInformation",
		"ngap-real-056": "HandoverPreparationInformation SourceNGRANNode-ToTargetNGRANNode-TransparentContainer",
		"ngap-real-057": "HandoverCommand TargetNGRANNode-ToSourceNGRANNode-TransparentContainer",
		"s1ap-real-064": "UE-EUTRA-Capability HandoverPreparationInformation SourceeNB-ToTargeteNB-TransparentContainer",
	} {
		if got[id] != want {
			t.Errorf("%s has %q, want %q", id, got[id], want)
		}
	}
}

// The capture has a real control request, but no setup. This one announces its function as E2SM-RC.
const e2Setup = `{"initiatingMessage": {"procedureCode": 1, "criticality": "reject", "value": {"protocolIEs": [
	{"id": 10, "criticality": "reject", "value": [{"id": 8, "criticality": "ignore", "value": {
		"ranFunctionID": 3, "ranFunctionRevision": 0, "ranFunctionOID": "1.3.6.1.4.1.53148.1.1.2.3",
		"ranFunctionDefinition": {"_type": "E2SM-RC-RANFunctionDefinition", "containing": {"ranFunction-Name": {
			"ranFunction-ShortName": "RC", "ranFunction-E2SM-OID": "1", "ranFunction-Description": "control"}}}}}]}]}}}`

func TestRealE2SM(t *testing.T) {
	specs := must(compiler.Load(corpus.Path(t, "asn1", "specs", "e2ap"), corpus.Path(t, "field", "specs", "e2sm")))
	session := payload.NewSession(specs, payload.Options{Nested: true})
	var got []string
	messagesIn(t, specs, "e2ap-on-x2-port.pcap", func(m traffic.Message) {
		if got == nil {
			setup := m
			closing := interpret.Closing{Rule: m.Rule, Lookup: session.Lookup}
			setup.Bytes = must(interpret.Append(m.Type, m.Rule, nil, must(closing.ParseJSON(m.Type, []byte(e2Setup)))))
			got = append(got, openAndClose(t, session, setup))
		}
		got = append(got, openAndClose(t, session, m))
	})
	if want := "E2SM-RC-RANFunctionDefinition; E2SM-RC-ControlHeader E2SM-RC-ControlMessage; "; strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
