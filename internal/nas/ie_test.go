package nas_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/nastest"
)

func TestTimersRoundUp(t *testing.T) {
	for _, test := range []struct{ asked, timer2, timer3 time.Duration }{
		{-time.Second, 0, 0},
		{time.Second, 2 * time.Second, 2 * time.Second},
		{63 * time.Second, 2 * time.Minute, 90 * time.Second},
		{54 * time.Minute, 54 * time.Minute, time.Hour},
		{1 << 62, 186 * time.Minute, 31 * 320 * time.Hour},
	} {
		timer2, active2 := nas.NewGPRSTimer2(test.asked).Duration()
		timer3, active3 := nas.NewGPRSTimer3(test.asked).Duration()
		if timer2 != test.timer2 || timer3 != test.timer3 || !active2 || !active3 {
			t.Errorf("%v becomes %v and %v", test.asked, timer2, timer3)
		}
	}
	if _, active := nas.GPRSTimer3(0xE1).Duration(); active {
		t.Error("a deactivated timer is active")
	}
}

func TestIMSI(t *testing.T) {
	imsi, err := nas.ParseIMSI("001010000000099")
	if err != nil {
		t.Fatal(err)
	}
	if next, ok := imsi.Add(1); !ok || next.String() != "001010000000100" {
		t.Errorf("the next is %v", next)
	}
	if beyond, ok := imsi.Add(1e15 - 1010000000099); ok {
		t.Errorf("a sixteenth digit gives %v", beyond)
	}
	for mncDigits, want := range map[int]string{2: "0000000099", 3: "000000099"} {
		home, _ := imsi.Home(mncDigits)
		msin, _ := imsi.AppendMSIN(nil, home)
		if back, _ := nas.IMSIFromMSIN(home, msin); telecom.DecodeTBCD(msin) != want || back != imsi {
			t.Errorf("in %v the MSIN is %x, and gives %v", home, msin, back)
		}
	}
	if _, ok := imsi.AppendMSIN(nil, nastest.PLMN); ok {
		t.Error("the IMSI has an MSIN in another network")
	}
	for _, bad := range []string{"", "00101", "0010100000000001", "00101000000000a", "+0101000000000"} {
		if _, err := nas.ParseIMSI(bad); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

func TestSUCIAsText(t *testing.T) {
	routing, _ := nas.ParseRoutingIndicator("123")
	for want, suci := range map[string]nas.SUCI{
		"suci-0-310-410-0-0-0-123456789": nastest.SUCI,
		"suci-0-310-410-123-2-27-abcd": {
			Home: nastest.PLMN, RoutingIndicator: routing, Scheme: nas.ProfileB, KeyID: 27, Output: []byte{0xAB, 0xCD},
		},
		"nai-user?[2J@example": {NAI: []byte("user\x1b[2J@example")},
	} {
		if got := suci.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDNN(t *testing.T) {
	if dnn, err := nas.ParseDNN("ims.example"); string(dnn) != "\x03ims\x07example" || dnn.String() != "ims.example" {
		t.Errorf("got %q, %v", []byte(dnn), err)
	}
	if got := nas.DNN("internet").String(); got != "internet" {
		t.Errorf("a name without labels is %q", got)
	}
	for _, bad := range []string{"", "a..b", "a b", "é", strings.Repeat("a", 64), strings.Repeat("a.", 50) + "a"} {
		if _, err := nas.ParseDNN(bad); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

func TestNSSAI(t *testing.T) {
	// An SST; one with a mapped SST; an SD that means none; one with a mapped slice; one cut short.
	list := nas.NSSAI(nastest.Hex(t, "0101 020209 0403ffffff 080110203009090909 0405"))
	want := []nas.SNSSAI{{SST: 1}, {SST: 2}, {SST: 3}, nastest.Slice}
	if got := slices.Collect(list.All()); !slices.Equal(got, want) || !list.Has(nastest.Slice) || list.Has(nas.SNSSAI{SST: 5}) {
		t.Errorf("got %v", got)
	}
}
