package transcode

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/input"
)

func TestTimesAreAsPackageTimeWritesThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	units := []time.Duration{time.Nanosecond, time.Microsecond, 100 * time.Millisecond, time.Second, time.Hour}
	var w lineWriter
	when := time.Unix(0, 0).In(time.FixedZone("east", 3600))
	for range 1000 {
		got, err := w.appendTime([]byte("10"), when)
		if want := "10" + when.UTC().Format(time.RFC3339Nano); string(got) != want || err != nil {
			t.Fatalf("got %s and %v, want %s", got, err, want)
		}
		unit := units[random.IntN(len(units))]
		when = when.Truncate(unit).Add(unit * time.Duration(random.IntN(12)))
	}
	if _, err := w.appendTime(nil, when.AddDate(10_000, 0, 0)); err == nil {
		t.Error("a year of five digits was written")
	}
}

func TestTheLineOfAPacketEncodesToItsMessage(t *testing.T) {
	r := newReader(t, asn1.UPER)
	message := report(t, r, 7, 9, 0)
	packet := &input.Packet{
		Frame: 3, Time: time.UnixMilli(1500),
		Src: netip.MustParseAddrPort("192.0.2.1:1"), Dst: netip.MustParseAddrPort("[2001:db8::1]:2"),
	}
	line, err := WithPacket(input.Message{Bytes: message, Packet: packet}, "Report", []byte(reportJSON(7, 9, 0)))
	const want = `{"frame":3,"time":"1970-01-01T00:00:01.5Z","src":"192.0.2.1:1","dst":"[2001:db8::1]:2","protocol":"Report",` +
		`"hex":"0709ababababababababab00","value":{"level":7,"data":"ababababababababab","flags":[]}}`
	if string(line) != want || err != nil {
		t.Fatalf("got %s and %v", line, err)
	}
	e := Encoder{Type: r.Type, Rule: r.Rule}
	if again, err := e.Encode(line, nil); !bytes.Equal(again, message) || err != nil {
		t.Errorf("it encodes to %x and %v", again, err)
	}
}

func TestARouteIsNeverTakenForAnother(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	end := func() netip.AddrPort {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, byte(random.IntN(2)), 1}), uint16(random.IntN(3)*256))
	}
	protocols := []*input.Protocol{nil, {Name: "One"}, {Name: "Family", IsFamily: true}}
	var w lineWriter
	for range 2000 {
		r := &route{end(), end(), protocols[random.IntN(3)], []string{"A", "B"}[random.IntN(2)]}
		if got, want := w.textOf(r), r.appendTo(nil); !bytes.Equal(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
