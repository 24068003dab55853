package binary_test

import (
	"bytes"
	"encoding/hex"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
	"github.com/busyhour/busyhour/megaco/text"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// message returns a request that holds the commands of this compact text.
func message(command string) *megaco.Message {
	m := new(megaco.Message)
	return must(m, text.Unmarshal([]byte("!/3 gw T=1{C=1{"+command+"}}"), m))
}

func read(b []byte, o ...binary.Option) *megaco.Message {
	m := new(megaco.Message)
	return must(m, binary.Unmarshal(b, m, o...))
}

// commandOf is the reverse of message.
func commandOf(m *megaco.Message) string {
	return strings.TrimSuffix(strings.TrimPrefix(string(must(text.Append(nil, m, text.Compact))), "!/3 gw\nT=1{C=1{"), "}}")
}

// site is an option with a dictionary that has one definition of each kind.
var site = binary.Option{Dictionary: must(binary.NewDictionary(binary.Definitions{
	Packages: []binary.Package{{
		Name: "Acme", ID: 0x8001, Extends: "tdmc",
		Properties: []binary.Item{{Name: "key", ID: 1, Type: binary.OctetString}, {Name: "realm", ID: 2, Type: binary.String}},
		Signals: []binary.Item{{Name: "beep", ID: 1, Parameters: []binary.Item{
			{Name: "how", ID: 1, Type: binary.Enumeration, Values: map[string]int64{"Loud": 9}},
		}}},
	}},
	Terminations: map[megaco.TerminationID]string{"ds/1": "20000001", "rtp/$": "0x40000000/$5c"},
	DigitMaps:    map[string]uint16{"national": 0x1234},
}))}

func TestOctets(t *testing.T) {
	for command, want := range map[string]string{
		"A=ds/1":                               "a000810420000001",
		"A=rtp/$":                              "a00304015c810440000000",
		"A=00000011/0101$/00000001":            "a00304010b8103035001",
		"A=ROOT":                               "8108ffffffffffffffff",
		"A=*{DM=national}":                     "80021234",
		"A=*{M{O{nt/jit=-129}}}":               "04040202ff7f",
		"A=*{M{O{nt/jit=$}}}":                  "8004000b0007a100",
		"A=*{M{O{acme/ec=on}}}":                "800480010008a10504030101ff",
		"A=*{M{O{acme/key=00ff}}}":             "0404040200ff",
		`A=*{M{O{acme/realm="É"}}}`:            "04040c02c389",
		`A=*{M{O{acme/realm="$"}}}`:            "0403160124",
		"A=*{SG{acme/beep{how=loud}}}":         "04030a0109",
		"A=*{SG{cg/rt{SPADI=B}}}":              "870102",
		"A=*{SG{cg/pt{tl=[bt,7]}}}":            "04030a013204030a0107",
		"A=*{SA{rtp/pl=1.5}}":                  "040702050180000000",
		"A=*{M{O{tdmc/ec='020101'h}}}":         "0403020101",
		"N=*{OE=1{g/sc{sigid=cg/dt,meth=ev}}}": "0406040400070030",
	} {
		b := must(binary.Append(nil, message(command), binary.BER, site))
		if !strings.Contains(hex.EncodeToString(b), want) {
			t.Errorf("%s is %x, without %s", command, b, want)
		}
		if got := commandOf(read(b, site)); got != command {
			t.Errorf("%s comes back as %s", command, got)
		}
	}
}

func TestUnknownPackagesPassUnchanged(t *testing.T) {
	m := message(`A=ds/1{M{O{acme/realm="Core",acme/gain=[1:2]}},SG{acme/beep{how=loud}},DM=national},A=rtp/$`)
	for _, rule := range []binary.Rule{binary.BER, binary.PER} {
		b := must(binary.Append(nil, m, rule, site))
		const want = "A=0x20000001{M{O{0x8001/0x0002='1604436f7265'h,0x8001/0x000a=['020101'h:'020102'h]}}," +
			"SG{0x8001/0x0001{0x0001='0a0109'h}},DM=0x1234},A=0x40000000/$5c"
		if got := commandOf(read(b)); got != want {
			t.Errorf("got %s", got)
		}
		if again := must(binary.Append(nil, message(want), rule)); !bytes.Equal(again, b) {
			t.Errorf("\n got %x\nwant %x", again, b)
		}
	}
}

func TestNonStandardData(t *testing.T) {
	for _, data := range []megaco.NonStandard{
		{Object: "1.3.6.1", Data: []byte{1}}, {Experimental: "abcdefgh"}, {H221: &megaco.Vendor{Country1: 181, Manufacturer: 18}},
	} {
		m := message(`SC=ROOT{SV{MT=RS,RE="901"}}`)
		for _, c := range m.Commands() {
			megaco.Find[*megaco.Services](c.Descriptors).NonStandard = &data
		}
		if got := read(must(binary.Append(nil, m, binary.BER))); !reflect.DeepEqual(got, m) {
			t.Errorf("%+v is lost", data)
		}
	}
}

func TestWhatHasNoBinaryFormIsNamed(t *testing.T) {
	for command, want := range map[string]string{
		"A=line/1":                   "termination ID line/1 has no binary form: give its octets under terminations",
		"A=*{SG{x/y}}":               "signal x/y has no binary form: define the package x",
		"A=*{E=1{al/ri}}":            "event al/ri has no binary form: define it in a dictionary",
		"A=*{E=1{al/on{z=1}}}":       "parameter z has no binary form",
		"A=*{M{O{tdmc/ec=g165}}}":    "value tdmc/ec=g165 has no binary form: its type is boolean",
		"A=*{M{O{0x0001/0x0009=1}}}": "define its type",
		"A=*{DM=plan}":               "digit map plan has no binary form",
		"A=*{M{L{x=1}}}":             `SDP line type "x" has no binary form`,
	} {
		_, err := binary.Append(nil, message(command), binary.BER)
		if !errors.Is(err, binary.ErrUndefined) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", command, err)
		}
	}
}

func TestTheOtherDialectIsRecognised(t *testing.T) {
	b := must(binary.Append(nil, message("A=*{M{O{nt/jit=40}}}"), binary.BER, binary.Option{Dialect: binary.OTP}))
	if err := binary.Unmarshal(b, new(megaco.Message)); !errors.Is(err, binary.ErrNotWrapped) {
		t.Error(err)
	}
}

func TestIndefiniteLengths(t *testing.T) {
	var m megaco.Message
	b := must(hex.DecodeString("3080a180800101a10483026777a280a180a103800107" + "0000000000000000"))
	if err := binary.Unmarshal(b, &m); err != nil || m.Transactions[0].(*megaco.Pending).ID != 7 {
		t.Errorf("got %+v and %v", m, err)
	}
}

func TestBadDefinitions(t *testing.T) {
	for want, definitions := range map[string]binary.Definitions{
		"g and x have the same name or ID": {Packages: []binary.Package{{Name: "x", ID: 1}}},
		`extends "y"`:                      {Packages: []binary.Package{{Name: "x", ID: 99, Extends: "y"}}},
		`extends "x"`:                      {Packages: []binary.Package{{Name: "x", ID: 99, Extends: "x"}}},
		`property "p": its type is ""`:     {Packages: []binary.Package{{Name: "x", ID: 99, Properties: []binary.Item{{Name: "p", ID: 1}}}}},
		"e has no ID":                      {Packages: []binary.Package{{Name: "x", ID: 99, Events: []binary.Item{{Name: "e"}}}}},
		"is not 1 to 8 octets":             {Terminations: map[megaco.TerminationID]string{"a": "123"}},
		"a and b have the same ID":         {Terminations: map[megaco.TerminationID]string{"a": "01", "b": "0x01"}},
	} {
		if _, err := binary.NewDictionary(definitions); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
