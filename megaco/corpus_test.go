package megaco_test

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/dynamic"
	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/workload/codec"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/binary"
	"github.com/busyhour/busyhour/megaco/internal/megacotest"
)

var standard, otp = binary.Option{}, binary.Option{Dialect: binary.OTP}

// A row is one line of a file of the corpus: a message in several encodings.
type row map[string]any

func (r row) text(key string) string {
	s, _ := r[key].(string)
	return s
}

// encoded returns the row's bytes in an encoding, or nil if it has none.
func (r row) encoded(e *codec.Encoding) []byte {
	s := r.text(e.Name)
	if s == "" {
		return nil
	}
	if e.IsText {
		return []byte(s)
	}
	b, _ := hex.DecodeString(s)
	return b
}

func rows(tb testing.TB, files ...string) (all []row) {
	tb.Helper()
	for _, file := range files {
		data, err := os.ReadFile(corpus.Path(tb, "megaco", file))
		if err != nil {
			tb.Fatal(err)
		}
		for line := range bytes.Lines(data) {
			var r row
			if err := json.Unmarshal(line, &r); err != nil {
				tb.Fatal(err)
			}
			all = append(all, r)
		}
	}
	return all
}

func decode(tb testing.TB, e *codec.Encoding, b []byte, o binary.Option) *megaco.Message {
	tb.Helper()
	m := new(megaco.Message)
	if err := e.Unmarshal(b, m, o); err != nil {
		tb.Fatalf("reading %s: %v\n%q", e.Name, err, b)
	}
	return m
}

func parse(tb testing.TB, text string) *megaco.Message {
	tb.Helper()
	return decode(tb, codec.Compact, []byte(text), standard)
}

func encode(tb testing.TB, e *codec.Encoding, m *megaco.Message, o binary.Option) []byte {
	tb.Helper()
	b, err := e.Append(nil, m, o)
	if err != nil {
		tb.Fatalf("writing %s: %v", e.Name, err)
	}
	return b
}

func same(tb testing.TB, what string, got, want *megaco.Message) {
	tb.Helper()
	if !reflect.DeepEqual(got, want) {
		tb.Fatalf("%s:\n got %s\nwant %s", what, encode(tb, codec.JSON, got, standard), encode(tb, codec.JSON, want, standard))
	}
}

func sortAuditItems(m *megaco.Message) *megaco.Message {
	for _, c := range m.Commands() {
		if a := megaco.Find[*megaco.Audit](c.Descriptors); a != nil {
			slices.Sort(a.Whole)
		}
	}
	return m
}

func TestEveryEncodingOfARowGivesEveryOther(t *testing.T) {
	for _, r := range rows(t, "messages.jsonl", "grammar-coverage.jsonl") {
		t.Run(r.text("id"), func(t *testing.T) {
			for _, from := range codec.Encodings {
				if r.encoded(from) == nil {
					continue
				}
				m := decode(t, from, r.encoded(from), otp)
				if r["unordered_audit_tokens"] == true && (from == codec.BER || from == codec.PER) {
					same(t, from.Name, sortAuditItems(m), sortAuditItems(parse(t, r.text("compact"))))
					continue
				}
				for _, to := range codec.Encodings {
					switch theirs := r.encoded(to); {
					case theirs == nil:
					case strings.HasSuffix(to.Name, "_z"): // another deflate gives other bytes
						same(t, to.Name, decode(t, to, encode(t, to, m, otp), otp), decode(t, to, theirs, otp))
					case !bytes.Equal(encode(t, to, m, otp), theirs):
						t.Fatalf("%s from %s:\n got %q\nwant %q", to.Name, from.Name, encode(t, to, m, otp), theirs)
					}
				}
			}
			if original := r.text("original"); original != "" && r["unordered_audit_tokens"] != true {
				if got := encode(t, codec.Compact, parse(t, original), otp); string(got) != r.text("compact") {
					t.Errorf("the original gives\n%q, want\n%q", got, r.text("compact"))
				}
			}
		})
	}
}

func TestStandardBER(t *testing.T) {
	for _, r := range rows(t, "standard-ber.jsonl") {
		t.Run(r.text("id"), func(t *testing.T) {
			theirs := r.encoded(codec.BER)
			if ours := encode(t, codec.BER, parse(t, r.text("compact")), standard); !bytes.Equal(ours, theirs) {
				t.Errorf("\n got %x\nwant %x", ours, theirs)
			}
			if got := encode(t, codec.Compact, decode(t, codec.BER, theirs, standard), otp); string(got) != r.text("compact") {
				t.Errorf("\n got %q\nwant %q", got, r.text("compact"))
			}
		})
	}
}

var (
	word    = regexp.MustCompile(`"[^"]*"|[^\s{}\[\],=:]+`)
	comment = regexp.MustCompile(`;.*`)
)

// words counts the words of some texts, whatever their case, quotes and leading zeros.
func words(texts ...string) map[string]int {
	count := map[string]int{}
	for _, text := range texts {
		for _, w := range word.FindAllString(comment.ReplaceAllString(strings.ToLower(text), ""), -1) {
			count[strings.TrimLeft(strings.Trim(w, `"`), "0")]++
		}
	}
	return count
}

// TestNothingIsLost checks the parser without trusting the model. Each word of a message must be in
// our pretty or our compact text of it.
func TestNothingIsLost(t *testing.T) {
	for _, r := range rows(t, "field.jsonl", "valid-but-otp-fails.jsonl") {
		t.Run(r.text("id"), func(t *testing.T) {
			m := parse(t, r.text("text"))
			for _, e := range []*codec.Encoding{codec.Pretty, codec.Compact, codec.JSON} {
				same(t, e.Name, decode(t, e, encode(t, e, m, standard), standard), m)
			}
			kept := words(string(encode(t, codec.Pretty, m, standard)), string(encode(t, codec.Compact, m, standard)))
			for w, n := range words(r.text("text")) {
				if kept[w] < n {
					t.Errorf("%q is lost", w)
				}
			}
			// OTP drops the quotes of "CT" there, and with them its case (RFC 3525 B.2).
			if theirs := r.text("otp_compact"); theirs != "" && r["source"] != nil && r["id"] != "otp-7138b" {
				if got := encode(t, codec.Compact, m, otp); string(got) != theirs {
					t.Errorf("\n got %q\nwant %q", got, theirs)
				}
			}
		})
	}
}

// BenchmarkMeasurementSet is for profiles. An op is one message, read and written.
func BenchmarkMeasurementSet(b *testing.B) {
	set := rows(b, "messages.jsonl")
	for _, e := range codec.Encodings {
		b.Run(e.Name, func(b *testing.B) {
			var messages [][]byte
			for _, r := range set {
				messages = append(messages, r.encoded(e))
			}
			var m megaco.Message
			var buf []byte
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				err := e.Unmarshal(messages[i%len(messages)], &m, otp)
				if err == nil {
					buf, err = e.Append(buf[:0], &m, otp)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// TestOurModuleIsThatOfTheStandard covers the corners that no row reaches.
func TestOurModuleIsThatOfTheStandard(t *testing.T) {
	spec, err := dynamic.Load(corpus.Path(t, "megaco", "spec", "h248-v3.asn"))
	if err != nil {
		t.Fatal(err)
	}
	message, err := spec.Type("MegacoMessage")
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(500) {
		m := megacotest.Random(seed, false)
		if m.Version == 1 || bytes.Contains(encode(t, codec.Compact, m, standard), []byte("SPADI=B")) {
			continue // OTP's copy differs in the PER of version 1, and in the number of "both"
		}
		v, err := message.Decode(asn1.BER, encode(t, codec.BER, m, standard))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		if per, err := message.Append(asn1.APER, nil, v); err != nil || !bytes.Equal(per, encode(t, codec.PER, m, standard)) {
			t.Fatalf("seed %d: our PER is not what the standard's module makes of our BER (%v)", seed, err)
		}
	}
}
