package endpoint

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
)

// malformed gives, for each message, the bodies of its answers, sorted and without the errors' texts.
var malformed = map[string]string{
	"":                        "",
	"\r\n":                    "",
	"GET / HTTP/1.1":          "ER=400",
	"\x30\x03\x01\x02\x03":    "ER=400",
	"MEGACO/1":                "ER=400",
	"!/1 mgc":                 "ER=400",
	"!/1 T=1{C=${A=a}}":       "ER=400",
	"!/1 [1.2.3] T=1{C=-{}}":  "ER=400",
	"!/1 <a>:x T=1{C=${A=a}}": "ER=400",
	"!/1 mgc Hello":           "P=0{ER=403}",
	"!/1 mgc T=x{C=${A=a}}":   "P=0{ER=403}",
	"!/1 mgc T=":              "P=0{ER=403}",
	"!/1 mgc T=5":             "P=5{ER=403}",
	"!/1 mgc T=5{":            "P=5{ER=403}",
	"!/1 mgc T=5{}":           "P=5{ER=403}",
	"!/1 mgc T=5{C=${A=a}":    "P=5{C=1{A=a},C=-{ER=403}}",
	"!/1 mgc T=5{C=${A=a} x}": "P=5{C=1{A=a},C=-{ER=403}}",
	"!/1 mgc T=5{Hello}":      "P=5{ER=422}",
	"!/1 mgc T=5{C=x{A=a}}":   "P=5{ER=422}",
	"!/1 mgc T=5{C=7{Hello}}": "P=5{C=7{ER=422}}",
	"!/1 mgc T=5{C=7{A=}}":    "P=5{C=7{ER=442}}",
	"!/1 mgc T=5{C=7{A=a":     "P=5{C=7{ER=442}}",
	"!/1 mgc T=5{C=7{A=a{M{":  "P=5{C=7{ER=442}}",

	"\ufeff!/1 mgc ; é {\r\nT=5{\rC=7{\nA=R{Hi}}}":                   "P=5{C=7{ER=442}}",
	"!/1 " + strings.Repeat("m", 300) + " T=5{C=${A=a}}":             "ER=400",
	"!/1 mgc T=4{C=${A=a}} T=x":                                      "P=0{ER=403} P=4{C=1{A=a}}",
	"!/1 mgc T=4{C=${A=a}}}}\x00":                                    "P=0{ER=403} P=4{C=1{A=a}}",
	"!/1 MTP{0001} T=4{C=7{A=a{M{L{s=\"{;\\}\n}},Hi}}}T=5{C=${A=b}}": "P=4{C=7{ER=442}} P=5{C=1{A=b}}",
	"!/1 mgc P=4{Hi} T=5{C=${A=b}}":                                  "P=5{C=1{A=b}}",
	"!/1 mgc " + strings.Repeat("T=1{}", 100):                        strings.TrimSpace(strings.Repeat("P=1{ER=403} ", maxMalformed)),

	// The whole commands before the error are executed.
	"!/1 mgc T=5{C=${A=a,Hi}}":                         "P=5{C=1{A=a,ER=422}}",
	"!/1 mgc T=5{C=${A=a,A=b":                          "P=5{C=1{A=a,ER=442}}",
	"!/1 mgc T=5{C=${A=a{M{O{MO=SR}}}":                 "P=5{C=1{A=a,ER=422}}",
	"!/1 mgc T=5{C=${A=a,A=b{M{O{MO=SR},Hi}},A=c}}":    "P=5{C=1{A=a,ER=442}}",
	"!/3 mgc T=5{C=${A=a,A=[b,c":                       "P=5{C=1{A=a,ER=442}}",
	"!/1 mgc T=5{C=${A=a},C=7{A=}}":                    "P=5{C=1{A=a},C=7{ER=442}}",
	"!/1 mgc T=5{C=${A=a},C=7{PR=1,A=}}":               "P=5{C=1{A=a},C=7{ER=442}}",
	"!/1 mgc T=5{C=${A=a},C=x{A=b}}":                   "P=5{C=1{A=a},C=-{ER=422}}",
	"!/1 mgc T=5{C=7{PR=1,Hi}}":                        "P=5{C=7{ER=422}}",
	`!/1 mgc T=5{C=-{SC=ROOT{SV{MT=RS,RE="901"}},Hi}}`: "P=5{C=-{ER=422}}",

	// No answer is answered.
	`!/1 mgc ER=400{"Bad"}`:     "",
	`!/1 mgc ER=400{"Bad`:       "",
	`!/1 mgc ER=400{"Bad"} x`:   "",
	`!/9 mgc ER=406{}`:          "",
	`!/1 [1.2.3] Error = 400`:   "",
	`!/1 mgc P=0{ER=403{}}`:     "",
	`!/1 mgc P=x{ER=403{}}`:     "",
	`!/1 mgc P=1{C=1{Hi}}`:      "",
	`!/1 mgc K{x} PN=1{x} SM=1`: "",
}

func TestMalformedMessages(t *testing.T) {
	headerOrText := regexp.MustCompile(`^!/\d mg |\{"[^"]*"\}`)
	for message, want := range malformed {
		simulate(t, func(t *testing.T, n *network) {
			answers := n.open().exchange(n.gateway(Config{}), message)
			for i := range answers {
				answers[i] = headerOrText.ReplaceAllString(answers[i], "")
			}
			slices.Sort(answers)
			if got := strings.Join(answers, " "); got != want {
				t.Errorf("%q gets %q, want %q", message, got, want)
			}
		})
	}
}

func TestADamagedRepeatIsNotToldThatItFailed(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg, mgc := n.gateway(Config{}), n.open()
		expect(t, mgc.exchange(mg, "!/1 mgc T=1{C=${A=a}}"), "!/1 mg P=1{C=1{A=a}}")
		expect(t, mgc.exchange(mg, "!/1 mgc T=1{C=${A="), "!/1 mg P=1{C=1{A=a}}")
		expect(t, mgc.exchange(mg, "!/1 mgc T=2{C=${A=1h}}"))
		expect(t, mgc.exchange(mg, "!/1 mgc T=2{C="), "!/1 mg PN=2{}")
		expect(t, mgc.exchange(mg, "!/1 other T=1{C=${A="), "!/1 mg P=1{C=${ER=442...")
	})
}

func TestARequestIsExecutedOnceWhicheverCopyIsDamaged(t *testing.T) {
	const valid, damaged = "!/1 mgc T=1{C=${A=a,A=b}}", "!/1 mgc T=1{C=${A=a,A="
	const whole, partial, refused = "!/1 mg P=1{C=1{A=a,A=b}}", "!/1 mg P=1{C=1{A=a,ER=442...", "!/1 mg P=1{C=${ER=442..."
	for _, test := range []struct{ first, second, want, wantAtAnotherPort string }{
		{damaged, valid, partial, partial},
		{damaged, damaged, partial, partial},
		{valid, damaged, whole, refused},
	} {
		simulate(t, func(t *testing.T, n *network) {
			mg, mgc := n.gateway(Config{}), n.open()
			mgc.exchange(mg, test.first)
			expect(t, mgc.exchange(mg, test.second), test.want)
			expect(t, n.open().exchange(mg, test.second), test.wantAtAnotherPort)
			if executed := mg.Stats().Executed; executed != 1 {
				t.Errorf("%q and then %q were executed %d times", test.first, test.second, executed)
			}
		})
	}
}

func TestAnErrorNamesThePlace(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		expect(t, n.open().exchange(n.gateway(Config{}), "!/1 mgc\nT=5{C=7{A=}}"),
			`!/1 mg P=5{C=7{ER=442{"Syntax error in command: 2:11: expected a termination ID, found '}'"}}}`)
	})
}

func TestABinaryRequestOfAnotherDialectIsRefusedByItsID(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		mg := n.gateway(Config{Encoding: Binary(binary.BER)})
		mgc := n.node("mgc", Config{Encoding: Binary(binary.BER, binary.Option{Dialect: binary.OTP})})
		expectError(t, (<-start(mgc.peer(mg.port), "C=${A=${M{O{nt/jit=40}}}}")).err, "H.248 error 403")
	})
}

// Two endpoints must fall silent, whichever damaged message one of them seems to have sent.
func TestNoDamageStartsAnExchangeOfErrors(t *testing.T) {
	simulate(t, func(t *testing.T, n *network) {
		const marks = "{}[]=,;\"\\\r\n\x00\xff LT1"
		a, b := n.gateway(Config{}), n.node("b", Config{})
		samples := slices.Sorted(maps.Keys(malformed))
		var in inbound
		for range damagedMessages {
			message := []byte(samples[n.random.IntN(len(samples))])
			for range n.random.IntN(4) {
				at := n.random.IntN(len(message) + 1)
				message = slices.Replace(message, at, min(at+n.random.IntN(3), len(message)), marks[n.random.IntN(len(marks))])
			}
			a.receive(&in, route{a.socket, b.port.addr}, message)
			synctest.Wait() // which an endless exchange would never let return
		}
		if stats := b.Stats(); stats.Malformed != 0 {
			t.Errorf("%d answers did not parse", stats.Malformed)
		}
	})
}

// Whatever comes, all answers parse, and nothing is left behind.
func FuzzReceive(f *testing.F) {
	for message := range malformed {
		f.Add([]byte(message), false)
	}
	valid := megaco.Message{Version: 3, From: megaco.Address{Device: "x"}, Transactions: megaco.Transactions{
		&megaco.Request{ID: 1, Actions: actions(`C=-{SC=ROOT{SV{MT=RS,V=2,RE="901"}}}`)},
		&megaco.Pending{ID: 1},
		&megaco.Reply{ID: 1, Segment: megaco.Some[uint16](1), LastSegment: true, Actions: actions("C=1{A=$}")},
		&megaco.Ack{Ranges: []megaco.AckRange{{First: 1, Last: megaco.Some[uint32](9)}}},
		&megaco.SegmentReply{ID: 1, Segment: 1},
	}}
	encodings := map[bool]Encoding{false: {}, true: Binary(binary.BER)}
	for isBinary, encoding := range encodings {
		f.Add(must(encoding.append(nil, &valid)), isBinary)
	}
	f.Fuzz(func(t *testing.T, message []byte, isBinary bool) {
		simulate(t, func(t *testing.T, n *network) {
			encoding := encodings[isBinary]
			mg, mgc := n.gateway(Config{Encoding: encoding, FirstID: 1, MaxMessageSize: 256}), n.open()
			start(mg.peer(mgc), "C=${A=$}")
			mgc.received()
			var in inbound
			for range 2 {
				mg.receive(&in, route{mg.socket, mgc.addr}, message)
			}
			expectEmpty(t, mg)
			for len(mgc.inbox) > 0 {
				answer := (<-mgc.inbox).payload
				if err := encoding.unmarshal(answer, new(megaco.Message)); err != nil {
					t.Errorf("the answer %q does not parse: %v", answer, err)
				}
			}
		})
	})
}
