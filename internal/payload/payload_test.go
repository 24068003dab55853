package payload_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/payload"
	"github.com/busyhour/busyhour/internal/traffic"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A link sends the messages of one protocol through a session.
type link struct {
	t       *testing.T
	pdu     *schema.Type
	session *payload.Session
	port    uint16 // of the node, which tells the associations apart
	sent    int
}

func newLink(t *testing.T, pdu string) *link {
	specs := must(compiler.Load("testdata"))
	return &link{t: t, pdu: must(specs.Lookup(pdu)), session: payload.NewSession(specs, payload.Options{Nested: true})}
}

// ies returns the JSON of IEs, given as ids and values in turn.
func ies(idsAndValues ...any) string {
	var all []string
	for i := 0; i < len(idsAndValues); i += 2 {
		all = append(all, fmt.Sprintf(`{"id":%v,"criticality":"reject","value":%v}`, idsAndValues[i], idsAndValues[i+1]))
	}
	return "[" + strings.Join(all, ",") + "]"
}

// check sends a message. Its JSON and its warnings must match the pattern, and the JSON must encode to the same octets.
func (l *link) check(procedure int, protocolIEs, pattern string) {
	l.t.Helper()
	source := fmt.Appendf(nil, `{"request":{"code":%d,"value":{"protocolIEs":%s}}}`, procedure, protocolIEs)
	sent := must(interpret.Append(l.pdu, asn1.APER, nil, must(interpret.ParseJSON(l.pdu, source, nil))))
	host := netip.MustParseAddr("127.0.0.1")
	packet := &input.Packet{Src: netip.AddrPortFrom(host, l.port), Dst: netip.AddrPortFrom(host, 100)}
	l.sent++
	if l.sent%2 == 0 { // the direction must not matter
		packet.Src, packet.Dst = packet.Dst, packet.Src
	}
	m := traffic.Message{Message: input.Message{Bytes: sent, Packet: packet}, Type: l.pdu, Rule: asn1.APER}

	warnings := ""
	settings := interpret.Settings{Nested: true, Payloads: l.session.Next(&m)}
	v := must(interpret.DecodeSmall(l.pdu, asn1.APER, sent, settings, nil, func(err error) { warnings += " WARNING " + err.Error() }))
	json := must(interpret.MarshalJSON(v))
	got := string(json) + warnings
	if !regexp.MustCompile(pattern).MatchString(got) || warnings != "" && !strings.Contains(pattern, "WARNING") {
		l.t.Errorf("got %s\nwant %s", got, pattern)
	}

	closing := interpret.Closing{Rule: asn1.APER, Lookup: l.session.Lookup}
	again := must(interpret.Append(l.pdu, asn1.APER, nil, must(closing.ParseJSON(l.pdu, json))))
	if !bytes.Equal(again, sent) {
		l.t.Errorf("%s encodes to %x, and not to %x", json, again, sent)
	}
}

// The procedures of the small F1AP.
const initial, downlink, uplink, released, setup = 0, 1, 2, 3, 4

func rrc(ue, bearer int, container string) string {
	return ies(41, ue, 64, bearer, 50, `"`+container+`"`)
}

func TestTheChannelComesFromBearerAndDirection(t *testing.T) {
	l := newLink(t, "F1AP-PDU")
	l.check(initial, ies(50, `"010203040506"`), `"_type":"NR-RRC-Definitions.UL-CCCH-Message","_rule":"uper"}`)
	l.check(initial, ies(50, `"0102030405060708"`), `UL-CCCH1-Message`)
	l.check(downlink, rrc(1, 0, "07"), `{"containing":{"wait":7},`)
	l.check(downlink, rrc(1, 1, "00054700000000"), `"transfer":7.*DL-DCCH.*"_header":"0005","_trailer":"00000000"}`)
	l.check(uplink, rrc(1, 2, "0005470a0b0c0d"), `"transfer":7.*UL-DCCH.*"_header":"0005","_trailer":"0a0b0c0d"}`)
	l.check(setup, ies(50, `"00054700000000"`, 1, `"09"`), `DL-DCCH.*"frame":9`)
	l.check(downlink, rrc(1, 1, "0005"), `"0005".* WARNING the payload in F1AP-PDU.request.value.protocolIEs\[2\].value stays closed: it has 2`)
	l.check(downlink, rrc(1, 1, "0005c100000000"), `"spare1"`) // a MAC-I of zeros is not ciphered
}

func TestCiphering(t *testing.T) {
	const (
		nullCommand, command = "000000aaaaaaaa", "000020aaaaaaaa"
		complete, failure    = "000000aaaaaaaa", "000080aaaaaaaa"
		transfer, spare      = "000147aaaaaaaa", "000180aaaaaaaa"
		plain, ciphered      = `"containing"`, `aaaaaaaa"}\]}}} WARNING ciphered`
	)
	l := newLink(t, "F1AP-PDU")

	// With no command seen, a message is judged by its looks.
	l.check(downlink, rrc(1, 1, transfer), plain)
	l.check(downlink, rrc(1, 1, spare), ciphered)
	l.check(downlink, rrc(1, 1, "000147ffaaaaaaaa"), ciphered)

	l.check(downlink, rrc(1, 1, command), "nea2")
	l.check(downlink, rrc(1, 1, transfer), ciphered)
	l.check(uplink, rrc(1, 1, transfer), plain)
	l.check(uplink, rrc(1, 1, complete), "securityModeComplete")
	l.check(uplink, rrc(1, 2, transfer), ciphered)

	// Another UE, and the same id on another association.
	l.check(downlink, rrc(2, 1, nullCommand), "nea0")
	l.check(downlink, rrc(2, 1, spare), "spare2")
	l.port = 1
	l.check(uplink, rrc(1, 1, transfer), plain)
	l.port = 0

	for _, end := range []func(){
		func() { l.check(released, ies(41, 1), "") },
		func() { l.check(initial, ies(41, 1, 50, `"010203040506"`), plain) },
	} {
		l.check(downlink, rrc(1, 1, transfer), ciphered)
		end()
		l.check(downlink, rrc(1, 1, command), plain)
	}
	l.check(uplink, rrc(1, 1, failure), "securityModeFailure")
	l.check(downlink, rrc(1, 1, transfer), plain)
}

func TestServiceModelsFollowTheAnnouncements(t *testing.T) {
	const (
		e2Setup, update, indication = 1, 7, 5
		added, deleted, modified    = 10, 11, 12
		kpm, rc, other              = "1.3.6.1.4.1.53148.1.2.2.2", "1.3.6.1.4.1.53148.1.1.2.3", "1.3.6.1.4.1.53148.1.1.2.142"
		unannounced                 = `"2a".* WARNING the payloads of RAN function \d stay octets`
	)
	l := newLink(t, "E2AP-PDU")
	function := func(id int, oid string) string {
		return fmt.Sprintf(`{"ranFunctionID":%d,"ranFunctionOID":%q}`, id, oid)
	}
	indicate := func(id int, pattern string) {
		t.Helper()
		l.check(indication, ies(5, id, 26, `"2a"`), pattern)
	}

	indicate(2, unannounced)
	l.check(e2Setup, ies(added, ies(8, function(2, kpm), 8, function(3, rc), 8, function(4, other))), "")
	indicate(2, `"measurement":42.*"_rule":"aper"`)
	indicate(3, `"parameter":42`)
	indicate(4, `"2a"`)

	l.port = 1
	indicate(2, unannounced)
	byName := fmt.Sprintf(`{"ranFunctionID":3,"ranFunctionDefinition":"0d%x","ranFunctionOID":"OID123"}`, "ORAN-E2SM-KPM")
	l.check(e2Setup, ies(added, ies(8, byName)), `{"containing":{"name":"ORAN-E2SM-KPM"}`)
	indicate(3, "measurement")
	l.port = 0
	indicate(3, "parameter")

	l.check(update, ies(deleted, ies(8, function(2, "")), modified, ies(8, function(4, kpm))), "")
	indicate(2, unannounced)
	indicate(3, "parameter")
	indicate(4, "measurement")
	l.check(e2Setup, ies(added, ies(8, function(2, rc))), "")
	indicate(2, "parameter")
	indicate(3, unannounced)
}

func TestHandoverContainersAreInTheTargetsProtocol(t *testing.T) {
	const handover, handoverType, toTarget, toSource = 12, 29, 101, 106
	l := newLink(t, "NGAP-PDU")
	l.check(handover, ies(handoverType, `"intra5gs"`, toTarget, `"0107"`), `"rRCContainer":{"containing":{"cell":7}`)
	l.check(handover, ies(handoverType, `"fivegs-to-eps"`, toTarget, `"0107"`), `"rRC-Container":{"containing":{"lteCell":7}`)
	l.check(handover, ies(handoverType, `"fivegs-to-utran"`, toTarget, `"0107"`), `"0107"`)
	// A CONTAINING string within a payload is in the payload's rule.
	l.check(handover, ies(toSource, `"03028380"`), `"command":{"containing":{"urgent":true,"timer":7}}`)
	l.check(handover, ies(toSource, `"09"`), `"09".* WARNING .* stays closed: TargetNGRANNode.*truncated`)

	newLink(t, "XnAP-PDU").check(0, ies(77, `"028380"`, 78, `"028380"`), `"timer":7.*"id":78,"criticality":"reject","value":"028380"`)
}

func TestOpeningCountsAgainstTheMessagesMemory(t *testing.T) {
	l := newLink(t, "F1AP-PDU")
	const containers = 2000
	list := strings.Repeat(`{"id":1,"criticality":"reject","value":"09"},`, containers)
	source := `{"request":{"code":4,"value":{"protocolIEs":[` + strings.TrimSuffix(list, ",") + `]}}}`
	sent := must(interpret.Append(l.pdu, asn1.APER, nil, must(interpret.ParseJSON(l.pdu, []byte(source), nil))))

	settings := interpret.Settings{Limits: asn1.Option{MaxMemory: 250 * containers}}
	if _, err := interpret.DecodeStreamed(l.pdu, asn1.APER, sent, settings, nil); err != nil {
		t.Fatal(err)
	}
	settings.Payloads = l.session.Alone()
	if _, err := interpret.DecodeStreamed(l.pdu, asn1.APER, sent, settings, nil); !errors.Is(err, asn1.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyTypesWithAStringToOpenAreSearched(t *testing.T) {
	specs := must(compiler.Load("testdata"))
	session := payload.NewSession(specs, payload.Options{Nested: true})
	for name, want := range map[string]bool{"NGAP-Small.HandoverRequired": true, "NGAP-Small.RRCContainer": true, "MIB": false} {
		if got := session.Alone().MayHold(must(specs.Lookup(name))); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestParseOpen(t *testing.T) {
	for text, want := range map[string]payload.Open{
		"a.b=T":             {Path: "a.b", Type: "T"},
		"a[id=5].b=M.T:ber": {Path: "a[id=5].b", Type: "M.T", Rule: asn1.BER},
		"a[id=5]":           {},
		"a":                 {},
		"a=":                {},
	} {
		got, err := payload.ParseOpen(text)
		if got != want || (err != nil) != (want == payload.Open{}) {
			t.Errorf("%s: got %+v and %v", text, got, err)
		}
	}
}

// FuzzSession holds that no message makes opening, explaining or closing fail badly, and that closing gives the sender's octets.
func FuzzSession(f *testing.F) {
	specs := must(compiler.Load("testdata"))
	var types []*schema.Type
	for _, name := range []string{"F1AP-PDU", "E2AP-PDU", "NGAP-PDU", "XnAP-PDU"} {
		t := must(specs.Lookup(name))
		random := interpret.NewRandom(t, 1)
		for range 30 {
			f.Add(uint8(len(types)), must(interpret.Append(t, asn1.APER, nil, must(random.Next()))))
		}
		types = append(types, t)
	}
	f.Fuzz(func(t *testing.T, which uint8, sent []byte) {
		pdu := types[int(which)%len(types)]
		session := payload.NewSession(specs, payload.Options{Nested: true})
		if err := session.Open([]payload.Open{{Path: "**.protocolIEs[id=78].value", Type: "MIB"}}, types); err != nil {
			t.Fatal(err)
		}
		m := traffic.Message{Message: input.Message{Bytes: sent}, Type: pdu, Rule: asn1.APER}
		settings := interpret.Settings{Nested: true, Lenient: true, Payloads: session.Next(&m)}
		_, _ = interpret.Explain(pdu, asn1.APER, sent, settings, func(interpret.Line) {})

		settings.Lenient = false
		opened, err := interpret.DecodeSmall(pdu, asn1.APER, sent, settings, nil, func(error) {})
		if err != nil {
			return
		}
		want, err := interpret.Append(pdu, asn1.APER, nil, must(interpret.Decode(pdu, asn1.APER, sent, nil)))
		if err != nil {
			return
		}
		json := must(interpret.MarshalJSON(opened))
		closing := interpret.Closing{Rule: asn1.APER, Lookup: session.Lookup}
		if got := must(interpret.Append(pdu, asn1.APER, nil, must(closing.ParseJSON(pdu, json)))); !bytes.Equal(got, want) {
			t.Errorf("%s encodes to %x, and not to %x", json, got, want)
		}
	})
}
