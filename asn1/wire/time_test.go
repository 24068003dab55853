package wire

import "testing"

func TestTimeForms(t *testing.T) {
	const invalid, basic, canonical = "invalid", "valid only in BER", "valid in DER"
	cases := []struct {
		charset    Charset
		text, want string
	}{
		{UTCTime, "991231235960Z", canonical},
		{UTCTime, "9912312359Z", basic},
		{UTCTime, "991231235959+0130", basic},
		{UTCTime, "991231235959+01", invalid},
		{UTCTime, "991231235959", invalid},
		{UTCTime, "99123123Z", invalid},
		{UTCTime, "991231235959.5Z", invalid},
		{UTCTime, "991331235959Z", invalid},
		{GeneralizedTime, "19991231235959Z", canonical},
		{GeneralizedTime, "19991231235959.05Z", canonical},
		{GeneralizedTime, "19991231235959.50Z", basic},
		{GeneralizedTime, "19991231235959,5Z", basic},
		{GeneralizedTime, "1999123123", basic},
		{GeneralizedTime, "1999123123.5-05", basic},
		{GeneralizedTime, "19991231235959.Z", invalid},
		{GeneralizedTime, "19991231235959+2400", invalid},
		{GeneralizedTime, "19991231235959+013", invalid},
		{GeneralizedTime, "19991231235959Z0", invalid},
		{GeneralizedTime, "19991231", invalid},
	}
	for _, c := range cases {
		got := invalid
		if checkTime(c.charset, c.text, true) == nil {
			got = canonical
		} else if checkTime(c.charset, c.text, false) == nil {
			got = basic
		}
		if got != c.want {
			t.Errorf("type %d: %q is %s, want %s", c.charset, c.text, got, c.want)
		}
	}
}
