package text_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/text"
)

// rewrite parses a message, and writes it again in the style.
func rewrite(t *testing.T, in string, style text.Style) string {
	t.Helper()
	var m megaco.Message
	if err := text.Unmarshal([]byte(in), &m); err != nil {
		t.Fatalf("%q: %v", in, err)
	}
	out, err := text.Append(nil, &m, style)
	if err != nil {
		t.Fatalf("%q: %v", in, err)
	}
	return string(out)
}

func TestSpellings(t *testing.T) {
	for in, want := range map[string]string{
		"\ufeff; note\r\nmegaco/02[192.000.002.001]:02944pn=01{ }\x00": "!/2 [192.0.2.1]:2944\nPN=1{}",
		"!/1 <A_b> T={C=-{AV=Line1}}":                                  "!/1 <A_b>\nT=0{C=-{AV=Line1{AT{}}}}",
		"!/1 mtp { 0a1b2 } K{1 - 2}":                                   "!/1 MTP{00A1B2}\nK{1-2}",
		"!/3 [::ffff:192.0.2.01] SM=1/2/ENDSM=1/3/&SM=1/4T=2{C=1{EG}}": "!/3 [::FFFF:C000:201]\nSM=1/2/&SM=1/3/&SM=1/4T=2{C=1{EG}}",
	} {
		if got := rewrite(t, in, text.Compact); got != want {
			t.Errorf("%q gives\n%q, want\n%q", in, got, want)
		}
	}
}

// TestBodies has each case in a message of version 3. An empty want means no change.
func TestBodies(t *testing.T) {
	for in, want := range map[string]string{
		"T=1{C=1{w-o-a=A}}": "T=1{C=1{O-W-A=A}}",
		"T=1{C=1{MF=l{E=1{a/b{st=x,ka=1,em=[1,2],ST=2}}}}}":      "T=1{C=1{MF=l{E=1{a/b{ST=2,st=x,ka=1,em=[1,2]}}}}}",
		"T=1{C=1{MF=t{SG{a/b{sy=x,dr>1,nc={1,2}}}}}}":            "",
		"T=1{C=1{MF=t{E=1{a/b{EM{SG{a/c}},EM{E}}}}}}":            "T=1{C=1{MF=t{E=1{a/b{EM{SG{a/c},E}}}}}}",
		"T=1{C=1{MF=t{DM={ s:1 , T:2, (1;one }\n|2) ; two\n}}}}": "T=1{C=1{MF=t{DM={T:2,S:1,(1\n|2)}}}}",
		"T=1{C=1{MF=t{M{L{;c\n v=0\n\n a=\\} ;x\nodd }}}}}":      "T=1{C=1{MF=t{M{L{\nv=0\r\na=\\} ;x\r\nodd\r\n}}}}}",
		"T=1{C=1{TP{a,b,OW,OWB,OWE,st,IS,st,c,BW}}}":             "T=1{C=1{TP{a,b,OWB,OWE,st,IS,st,c,BW}}}",
		"T=1{C=1{CA{CT{TP,a/b},CT{a/c=1},}}}":                    "T=1{C=1{CA{TP,a/b,CT{a/c=1}}}}",
		"T=1{C=1{AV=t{AT{SG{},SG{SL=1},EB{a/b{x}},E{a/b}}}}}":    "",
		"T=1{C=1{AV=t{AT{M{TS{SI#IV},O{MO>SR}}}}}}":              "",
		`T=1{C=1{SC=t{SV{MT=X+a,RE="1",X-b={1,"B"}}}}}`:          "",
		"P=1{C=1{AV=C{a,M},AV=C{ER=1{}},AV=c{M{O{MO=SR}}}}}":     "",
		"P=1{C=1{S=t{M,SA{a/b[1,2]},E,PG}}}":                     "P=1{C=1{S=t{SA{a/b=[1,2]},E,M,PG}}}",
	} {
		if want == "" {
			want = in
		}
		if got := rewrite(t, "!/3 gw "+in, text.Compact); got != "!/3 gw\n"+want {
			t.Errorf("%q gives\n%q, want\n%q", in, got, want)
		}
	}
}

func TestDialects(t *testing.T) {
	const in = `!/2 Gw T=1{C=1{EGO,MF=ROOT{SG,E=1{a/b{x=ON,y="z",z="Z",DM={1X}}}}}}`
	for style, want := range map[text.Style]string{
		text.Compact:            "!/2 Gw\n" + `T=1{C=1{EGO,MF=ROOT{SG{},E=1{a/b{x=ON,y="z",z="Z",DM={1X}}}}}}`,
		text.Compact | text.OTP: "!/2 gw\n" + `T=1{C=1{EGO,MF=root{SG,E=1{a/b{x=on,y=z,z="Z",DM{1X}}}}}}`,
		text.Pretty:             "\n\t\tEmergencyOff,\n\t\tModify = ROOT {\n\t\t\tSignals { },\n",
		text.Pretty | text.OTP:  "\n\t\tEmergencyOffToken,\n\t\tModify = root {\n\t\t\tSignals,\n",
	} {
		if got := rewrite(t, in, style); !strings.Contains(got, want) {
			t.Errorf("style %d gives\n%q, want\n%q", style, got, want)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	for in, want := range map[string]string{
		"":                                       `1:1: expected "MEGACO/" or "!/", found the end of the message`,
		"!/1 [192.0.2.256] K{1}":                 `1:6: expected an IPv4 or IPv6 address, found "192.0.2.256"`,
		"!/1 gw\r\nT=4294967296{":                `2:3: expected a transaction ID from 0 to 4294967295, found "4294967296"`,
		"!/1 gw\rT=1{\rC=1{Delete=a}}":           `3:5: expected a command, such as Add or Notify, or a property of the context, found "Delete"`,
		"!/1 gw T=1{C=1{A=é{M{O{MO=Up}}}}}":      `1:27: expected SendOnly, ReceiveOnly, SendReceive, Inactive or Loopback, found "Up"`,
		"!/1 gw T=1{}":                           `1:12: expected Context, found "}"`,
		"!/1 gw T=1{C=1{PR=1,PR=2}}":             `1:21: "PR" may be given only once here`,
		"!/1 gw T=1{C=1{S=a{SG}}}":               `1:16: the Subtract request cannot have Signals as its descriptor 1`,
		"!/1 gw T=1{C=1{A=a{M{L{v=0":             `1:23: this "{" has no closing "}"`,
		"!/1 gw ER=1{\"open}":                    `1:13: this string has no closing quote`,
		"!/1 gw T=1{C=1{A=a A=b}}":               `1:20: expected "," or "}", found "A"`,
		"!/1 gw T=1{C=1{N=a{OE=1{2026T1:a/b}}}}": `1:25: expected a time stamp as yyyymmddThhmmssss, found "2026T1"`,
		"AU=0x1:0x2:0x3 !/1 gw K{1}":             `1:4: expected 0x and 8 hex digits, found "0x1"`,
	} {
		var syntax *text.SyntaxError
		if err := text.Unmarshal([]byte(in), new(megaco.Message)); !errors.As(err, &syntax) || err.Error() != want {
			t.Errorf("%q:\n got %v\nwant %s", in, err, want)
		}
	}
}

func TestASyntaxErrorLeavesTheTransactionID(t *testing.T) {
	var m megaco.Message
	if err := text.Unmarshal([]byte("!/1 gw T=77{C=1{Oops"), &m); err == nil || m.Transactions[0].(*megaco.Request).ID != 77 {
		t.Errorf("got %+v and %v", m, err)
	}
}

func TestNoFieldCanInjectSyntax(t *testing.T) {
	for _, c := range []megaco.Command{
		{Terminations: []megaco.TerminationID{"a},S=b{"}},
		{Descriptors: megaco.Descriptors{&megaco.Signals{Signals: []megaco.Signal{{Name: "a/b,c/d"}}}}},
		{Descriptors: megaco.Descriptors{&megaco.DigitMap{Body: "1},SG{a/b"}}},
		{Descriptors: megaco.Descriptors{&megaco.Statistics{Statistics: []megaco.Parameter{megaco.Set("a/b", `1",a/c="`)}}}},
		{Descriptors: megaco.Descriptors{&megaco.Media{Streams: []megaco.Stream{{
			Local: &megaco.SDP{Sessions: []megaco.Session{{{Type: "s", Value: "-\nc=IN"}}}},
		}}}}},
	} {
		c.Verb, c.Terminations = megaco.Add, append(c.Terminations, "t")
		m := megaco.Message{Version: 3, From: megaco.Address{Device: "gw"}}
		m.Transactions = megaco.Transactions{&megaco.Request{Actions: []megaco.Action{{Commands: []megaco.Command{c}}}}}
		if b, err := text.Append(nil, &m, text.Compact); err == nil {
			t.Errorf("wrote %q", b)
		}
	}
}
