package pdu

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
)

// The standard's names for our messages and transfers.
var standardNames = map[string]string{
	"ContextSetupRequest": "InitialContextSetupRequest", "ContextSetupResponse": "InitialContextSetupResponse",
	"ContextSetupFailure": "InitialContextSetupFailure", "Reset": "NGReset", "ResetAcknowledge": "NGResetAcknowledge",
	"SetupRequest": "NGSetupRequest", "SetupResponse": "NGSetupResponse", "SetupFailure": "NGSetupFailure",
	"SessionModifyRequest": "PDUSessionResourceModifyRequest", "SessionModifyResponse": "PDUSessionResourceModifyResponse",
	"SessionReleaseCommand": "PDUSessionResourceReleaseCommand", "SessionReleaseResponse": "PDUSessionResourceReleaseResponse",
	"SessionSetupRequest": "PDUSessionResourceSetupRequest", "SessionSetupResponse": "PDUSessionResourceSetupResponse",
	"ContextModificationRequest": "UEContextModificationRequest", "ContextModificationResponse": "UEContextModificationResponse",
	"ContextReleaseCommand": "UEContextReleaseCommand", "ContextReleaseComplete": "UEContextReleaseComplete",
	"ContextReleaseRequest": "UEContextReleaseRequest",
	"PDU":                   "NGAP-PDU", "SetupRequestTransfer": "PDUSessionResourceSetupRequestTransfer",
	"SetupResponseTransfer":  "PDUSessionResourceSetupResponseTransfer",
	"ReleaseCommandTransfer": "PDUSessionResourceReleaseCommandTransfer",
	"ModifyRequestTransfer":  "PDUSessionResourceModifyRequestTransfer",
	"ModifyResponseTransfer": "PDUSessionResourceModifyResponseTransfer",
}

var entryPoints = []string{
	"PDU", "SetupRequestTransfer", "SetupResponseTransfer", "ModifyRequestTransfer",
	"ModifyResponseTransfer", "ReleaseCommandTransfer",
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// messageName returns the type of the message in a PDU.
func messageName(pdu *schema.Value) string { return pdu.Items()[0].Items()[2].Items()[0].Type.Name }

// dropExtensions takes out the extensions that a random value has, whose contents
// our module leaves open. It reports false if one is an alternative, and so cannot go.
func dropExtensions(v reflect.Value) (ok bool) {
	ok = true
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return v.IsNil() || dropExtensions(v.Elem())
	case reflect.Slice:
		if v.Type() == reflect.TypeFor[Extensions]() {
			v.SetZero()
		}
		for i := range v.Len() {
			ok = dropExtensions(v.Index(i)) && ok
		}
	case reflect.Struct:
		if v.Type().ConvertibleTo(reflect.TypeFor[Extension]()) {
			return false
		}
		for field, value := range v.Fields() {
			if field.IsExported() && field.Name != "Unknown_" {
				ok = dropExtensions(value) && ok
			}
		}
	}
	return ok
}

// TestSameOnTheWireAsTheStandard decodes random values of our module by the whole of TS 38.413. Each must be
// the message that we mean, with every mandatory IE and no unknown one, and encode again to the same octets.
func TestSameOnTheWireAsTheStandard(t *testing.T) {
	ours, standard := must(compiler.Load("NGAP.asn")), must(compiler.Load(corpus.Path(t, "asn1", "specs", "ngap")))
	seen := map[string]bool{}
	for _, name := range entryPoints {
		ourType, theirType := must(ours.Lookup(name)), must(standard.Lookup(standardNames[name]))
		random := interpret.NewRandom(ourType, 1)
		for range 1000 {
			value := must(random.Next())
			generated := New(name)
			if err := asn1.Unmarshal(asn1.APER, must(interpret.Append(ourType, asn1.APER, nil, value)), generated); err != nil {
				t.Fatal(err)
			}
			if !dropExtensions(reflect.ValueOf(generated)) {
				continue
			}
			b := must(asn1.Append(asn1.APER, nil, generated))
			theirs, err := interpret.Decode(theirType, asn1.APER, b, nil)
			if err == nil {
				err = interpret.CheckIEs(theirs, []asn1.Option{asn1.RequireIEs()})
			}
			if err != nil {
				t.Fatalf("%v is %x: %v", generated, b, err)
			}
			text := must(interpret.MarshalJSON(theirs))
			if bytes.Contains(text, []byte(`"_`)) {
				t.Fatalf("%x has content that the standard does not know: %s", b, text)
			}
			if again := must(interpret.Append(theirType, asn1.APER, nil, theirs)); !bytes.Equal(again, b) {
				t.Fatalf("%x encodes again as %x", b, again)
			}
			if name == "PDU" {
				ourName := messageName(value)
				seen[ourName] = true
				if got := messageName(theirs); got != ourName && got != standardNames[ourName] {
					t.Fatalf("our %s is the standard's %s", ourName, got)
				}
			}
		}
	}
	if len(seen) != 29 {
		t.Errorf("only %d messages were tried: %v", len(seen), seen)
	}
}

// TestReadsAllThatTheStandardAllows is the other way round: random values of the whole standard, with all its IEs and extensions.
func TestReadsAllThatTheStandardAllows(t *testing.T) {
	standard := must(compiler.Load(corpus.Path(t, "asn1", "specs", "ngap")))
	for _, name := range entryPoints {
		theirType := must(standard.Lookup(standardNames[name]))
		random := interpret.NewRandom(theirType, 1)
		for range 1000 {
			b := must(interpret.Append(theirType, asn1.APER, nil, must(random.Next())))
			ours := New(name)
			if err := asn1.Unmarshal(asn1.APER, b, ours); err != nil {
				t.Fatalf("%s %x: %v", name, b, err)
			}
			if again := must(asn1.Append(asn1.APER, nil, ours)); !bytes.Equal(again, b) {
				t.Fatalf("%x encodes again as %x", b, again)
			}
		}
	}
}

func TestReadsRealCaptures(t *testing.T) {
	var codec Codec
	known := 0
	for _, path := range must(filepath.Glob(filepath.Join(corpus.Path(t), "*", "captures", "*ngap*.pcap*"))) {
		isNGAP := func(p *input.Packet) bool { return p.PPID == 60 }
		for m, err := range input.Messages(bytes.NewReader(must(os.ReadFile(path))), path, input.Options{Select: isNGAP}) {
			if err != nil {
				t.Fatal(err)
			}
			decoded, err := codec.Decode(m.Bytes)
			if err != nil {
				t.Errorf("%v: %v", m.Place, err)
			}
			if _, isUnknown := decoded.Message.(Unknown); !isUnknown {
				known++
			}
		}
	}
	if known < 100 {
		t.Errorf("only %d messages were known", known)
	}
}

func TestCauseNames(t *testing.T) {
	for want, cause := range map[string]*Cause{
		"no cause":                     nil,
		"misc/unknown-PLMN-or-SNPN":    MiscCause_UnknownPLMNOrSNPN.Cause(),
		"radioNetwork/user-inactivity": RadioCause_UserInactivity.Cause(),
		"nas/deregister":               NASCause_Deregister.Cause(),
	} {
		if got := cause.Name(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
