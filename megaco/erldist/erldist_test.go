package erldist

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/text"
)

// term encodes the notation of mc_rules.txt.
func term(notation string) []byte { return treeOf(notation).message() }

func TestOtherSpellingsOfATerm(t *testing.T) {
	const want = "!/1 gw\nPN=7{}"
	plain := term(`{MegacoMessage - {Message 1 {deviceName "gw"} {transactions [{transactionPending {TransactionPending 7}}]}}}`)
	for name, b := range map[string][]byte{
		"plain":               plain,
		"atoms of OTP 26":     bytes.ReplaceAll(plain, []byte{tagAtom, 0}, []byte{tagSmallAtomUTF8}),
		"a string as a list":  bytes.Replace(plain, term(`"gw"`)[1:], term(`[103 119]`)[1:], 1),
		"numbered":            term(`{20 {deviceName "gw"} {50 {56 7}}}`),
		"a number in 32 bits": bytes.Replace(plain, []byte(plainNoValue), []byte{tagTuple, 1, tagInteger, 0, 0, 0, 1}, 1),
	} {
		var m megaco.Message
		err := Unmarshal(b, &m)
		if got, _ := text.Append(nil, &m, text.Compact); err != nil || string(got) != want {
			t.Errorf("%s: got %q and %v", name, got, err)
		}
	}
}

func TestTerminationsOfAnyLength(t *testing.T) {
	for _, id := range []string{
		"", "/", "a//b/", "12345678/123456789/1", "a/*/$", strings.Repeat("level/", 2000) + "1", "a/" + strings.Repeat("x", 70000),
	} {
		ids := []megaco.TerminationID{"first/1", megaco.TerminationID(id), "last/1"}
		command := megaco.Command{Verb: megaco.Subtract, Terminations: ids}
		request := &megaco.Request{Actions: []megaco.Action{{Commands: []megaco.Command{command}}}}
		m := &megaco.Message{Version: 3, From: megaco.Address{Device: "gw"}, Transactions: megaco.Transactions{request}}
		for _, form := range []Form{Plain, MC} {
			got := new(megaco.Message)
			if err := Unmarshal(written(t, m, form), got); err != nil || !reflect.DeepEqual(got, m) {
				t.Errorf("%.40q is lost in form %d: %v", id, form, err)
			}
		}
	}
}

func TestBadTermsAreRefused(t *testing.T) {
	huge := term(`"` + strings.Repeat("x", 60000) + `"`)
	lying := new(zlib).deflate(nil, huge)
	lying[4] = 0
	restart := term(`{20 {deviceName "gw"} {50 {55 1 [{80 0 {1} {1} {110 {260 [{641}] {580 {5} {1} {1} {1} ["901"] {1} {1}}}}}]}}}`)
	twoReasons := bytes.Replace(restart, []byte("\x01k\x00\x03901"), []byte("\x02k\x00\x03901"), 1)
	for want, b := range map[string][]byte{
		"has no known form 19 with 2 fields":                                          term(`{19 1 2}`),
		`byte 1: expected the record MegacoMessage, found the tuple "ok" of 1 fields`: term(`{ok 1}`),
		"byte 33: expected an integer from 0 to 4294967295":                           term(`{20 {deviceName "gw"} {50 {56 seven}}}`),
		`byte 5: expected an address, found a numbered form of "ErrorDescriptor"`:     term(`{20 {70 400} {52 400}}`),
		"ends within a term":               append(term(`{20 {deviceName "gw"} {51 0}}`)[:29], tagList, 0xff, 0xff, 0xff, 0xff),
		"a list of one string, the reason": twoReasons,
		"bytes that its header declares":   lying,
		"is damaged":                       {tagVersion, tagCompressed, 0, 0, 0, 9, 1, 2, 3},
	} {
		if err := Unmarshal(b, new(megaco.Message)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	bomb := []byte{tagVersion, tagCompressed, 0xff, 0xff, 0xff, 0xff}
	if err := Unmarshal(bomb, new(megaco.Message)); !errors.Is(err, megaco.ErrLimit) {
		t.Errorf("4 GiB: %v", err)
	}
}

func TestTheSizeLimitHoldsInEveryForm(t *testing.T) {
	var m megaco.Message
	if err := text.Unmarshal([]byte("!/1 gw "+strings.Repeat("T=1{C=-{S=a}}", 100)), &m); err != nil {
		t.Fatal(err)
	}
	plain, _ := Append(nil, &m, Plain)
	for _, form := range []Form{Plain, MC, Zlib, MC | Zlib} {
		b, _ := Append(nil, &m, form)
		if err := Unmarshal(b, new(megaco.Message), megaco.Limits{MaxSize: len(plain)}); err != nil {
			t.Errorf("form %d, at the limit: %v", form, err)
		}
		err := Unmarshal(b, new(megaco.Message), megaco.Limits{MaxSize: len(plain) * 3 / 4})
		if !errors.Is(err, megaco.ErrLimit) {
			t.Errorf("form %d, past the limit: %v", form, err)
		}
	}
}

func TestRecordsOfAnEarlierVersionRefuseLaterFields(t *testing.T) {
	var m megaco.Message
	if err := text.Unmarshal([]byte("!/2 gw T=1{C=1{IEPS=ON}}"), &m); err != nil {
		t.Fatal(err)
	}
	if _, err := Append(nil, &m, Plain); err == nil || !strings.Contains(err.Error(), "raise its version to 3") {
		t.Error(err)
	}
}
