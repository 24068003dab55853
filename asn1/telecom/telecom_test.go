package telecom_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/telecom"
)

func Example() {
	home := telecom.MustParsePLMN("310-410")
	fmt.Printf("%x %x\n", home.RAN(), home.NAS())

	fmt.Println(telecom.DecodeTBCD([]byte{0x62, 0x02, 0x11, 0xf5}))
	fmt.Println(telecom.DecodeAddress([]byte{0x91, 0x94, 0x71, 0xf1}))

	tunnel, _ := telecom.EncodeTransportAddress(netip.MustParseAddr("192.0.2.1"))
	v4, _, _ := telecom.DecodeTransportAddress(tunnel)
	fmt.Println(tunnel.Len, v4)
	// Output:
	// 134001 130014
	// 2620115
	// +49171 <nil>
	// 32 192.0.2.1
}

func TestPLMN(t *testing.T) {
	for _, c := range []struct{ mcc, mnc, nas, ran string }{
		{"001", "01", "00f110", "00f110"},
		{"001", "001", "001100", "000110"},
		{"123", "456", "216354", "214365"},
	} {
		p := telecom.MustParsePLMN(c.mcc + c.mnc)
		if got := fmt.Sprintf("%s %s %x %x", p.MCC(), p.MNC(), p.NAS(), p.RAN()); got != c.mcc+" "+c.mnc+" "+c.nas+" "+c.ran {
			t.Errorf("%v gave %s", c, got)
		}
		fromNAS, _ := telecom.PLMNFromNAS(p.NAS())
		fromRAN, _ := telecom.PLMNFromRAN(p.RAN())
		text, _ := json.Marshal(p)
		var fromJSON telecom.PLMN
		if err := json.Unmarshal(text, &fromJSON); err != nil || fromNAS != p || fromRAN != p || fromJSON != p {
			t.Errorf("%v came back as %v, %v and %v (%v)", p, fromNAS, fromRAN, fromJSON, err)
		}
	}
	for _, text := range []string{"", "0010", "0010101", "00-101", "001-0a", "0a1-01", "001--01", "00１01"} {
		if p, err := telecom.ParsePLMN(text); err == nil {
			t.Errorf("%q was read as %v", text, p)
		}
	}
	for _, octets := range [][3]byte{{0xff, 0xff, 0xff}, {0x00, 0xa1, 0x10}, {0x00, 0xf1, 0xf0}} {
		if p, err := telecom.PLMNFromRAN(octets); err == nil {
			t.Errorf("%x was read as %v", octets, p)
		}
	}
}

func TestDigits(t *testing.T) {
	for _, c := range []struct{ digits, tbcd, bcd string }{
		{"", "", ""},
		{"1234", "2143", "1234"},
		{"12345", "2143f5", "12345f"},
		{"abc", "dcfe", "abcf"},
	} {
		tbcd, _ := telecom.EncodeTBCD(c.digits)
		bcd, _ := telecom.EncodeBCD(strings.ToUpper(c.digits))
		if hex.EncodeToString(tbcd) != c.tbcd || hex.EncodeToString(bcd) != c.bcd {
			t.Errorf("%q gave %x and %x", c.digits, tbcd, bcd)
		}
		if telecom.DecodeTBCD(tbcd) != c.digits || telecom.DecodeBCD(bcd) != c.digits {
			t.Errorf("%q came back as %q and %q", c.digits, telecom.DecodeTBCD(tbcd), telecom.DecodeBCD(bcd))
		}
	}
	if got := telecom.DecodeTBCD([]byte{0xba, 0xf1, 0xf2, 0xff}); got != "*#1f2" {
		t.Errorf("fillers gave %q", got)
	}
	for _, digits := range []string{"12 3", "+1", "1f", "1é"} {
		if b, err := telecom.AppendEncodeTBCD([]byte{7}, digits); err == nil || len(b) != 1 {
			t.Errorf("%q gave %x, %v", digits, b, err)
		}
	}
}

func TestAddress(t *testing.T) {
	for text, want := range map[string]string{"+49171": "919471f1", "0171": "811017"} {
		a, _ := telecom.ParseAddress(text)
		octets, _ := telecom.EncodeAddress(a)
		back, _ := telecom.DecodeAddress(octets)
		appended, _ := telecom.AppendDecodeAddress(nil, octets)
		if hex.EncodeToString(octets) != want || back != a || a.String() != text || string(appended) != text {
			t.Errorf("%s gave %x, %#v and %s", text, octets, back, appended)
		}
	}
	for _, text := range []string{"", "+", "+49 171"} {
		if a, err := telecom.ParseAddress(text); err == nil {
			t.Errorf("%q was read as %v", text, a)
		}
	}
	if octets, err := telecom.EncodeAddress(telecom.Address{Nature: 8}); err == nil {
		t.Errorf("nature 8 gave %x", octets)
	}
}

func TestTransportAddress(t *testing.T) {
	var none netip.Addr
	v4, v6 := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("2001:db8::1")
	for _, c := range []struct {
		addrs  []netip.Addr
		bits   int
		v4, v6 netip.Addr
	}{
		{[]netip.Addr{v4, none}, 32, v4, none},
		{[]netip.Addr{netip.AddrFrom16(v4.As16())}, 32, v4, none},
		{[]netip.Addr{v6.WithZone("eth0")}, 128, none, v6},
		{[]netip.Addr{v6, v4}, 160, v4, v6},
		{[]netip.Addr{v4, v4}, 0, none, none},
		{nil, 0, none, none},
	} {
		s, encodeErr := telecom.AppendEncodeTransportAddress([]byte{9}, c.addrs...)
		got4, got6, decodeErr := telecom.DecodeTransportAddress(s)
		isBad := c.bits == 0
		if s.Len != c.bits || got4 != c.v4 || got6 != c.v6 || (encodeErr != nil) != isBad || (decodeErr != nil) != isBad {
			t.Errorf("%v gave %d bits (%v), and then %v and %v (%v)", c.addrs, s.Len, encodeErr, got4, got6, decodeErr)
		}
	}
}

func TestAppendFormsDoNotAllocate(t *testing.T) {
	b, octets, addr := make([]byte, 0, 64), []byte{0x91, 0x94, 0x71}, netip.MustParseAddr("2001:db8::1")
	allocations := testing.AllocsPerRun(10, func() {
		p, _ := telecom.PLMNFromRAN([3]byte{0x13, 0x40, 0x01})
		_, _ = p.AppendText(b)
		_ = telecom.AppendDecodeBCD(b, octets)
		_, _ = telecom.AppendDecodeAddress(b, octets)
		_, _ = telecom.AppendEncodeAddress(b, telecom.Address{Digits: "123"})
		s, _ := telecom.AppendEncodeTransportAddress(b, addr)
		_, _, _ = telecom.DecodeTransportAddress(s)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzOctets(f *testing.F) {
	f.Add([]byte{0x91, 0x94, 0xf1}, 32)
	f.Fuzz(func(t *testing.T, octets []byte, bits int) {
		_, _, _ = telecom.DecodeTransportAddress(asn1.BitString{Bytes: octets, Len: bits})
		_, _ = telecom.ParseAddress(string(octets))
		if p, err := telecom.ParsePLMN(string(octets)); err == nil && p.MCC()+p.MNC() != strings.Replace(string(octets), "-", "", 1) {
			t.Errorf("%q was read as %v", octets, p)
		}
		a, err := telecom.DecodeAddress(octets)
		if err != nil || strings.Contains(a.Digits, "f") {
			return
		}
		if again, err := telecom.EncodeAddress(a); err != nil || !bytes.HasPrefix(octets, again) {
			t.Errorf("%x came back as %x, %v", octets, again, err)
		}
	})
}
