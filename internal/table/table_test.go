package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/extract"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/interpret"
	"github.com/busyhour/busyhour/internal/traffic"
	"github.com/busyhour/busyhour/internal/valuepath"
)

const modules = `
M DEFINITIONS AUTOMATIC TAGS ::= BEGIN
File ::= SEQUENCE { name UTF8String, sessions SEQUENCE OF Session, note UTF8String OPTIONAL }
Session ::= SEQUENCE { name UTF8String, imsi OCTET STRING, usage SEQUENCE OF Usage }
Usage ::= SEQUENCE { group INTEGER { web(10), video(20) }, volume INTEGER, unit ENUMERATED { octets, seconds } DEFAULT octets }

Value ::= CHOICE {
	octets OCTET STRING, bits BIT STRING, text UTF8String, number INTEGER, when GeneralizedTime, ran ServingPLMN,
	flag BOOLEAN, real REAL, list SEQUENCE OF OCTET STRING, address CHOICE { binary OCTET STRING, written IA5String }
}

IE ::= CLASS { &id INTEGER (0..255) UNIQUE, &criticality ENUMERATED { reject } DEFAULT reject, &Value } WITH SYNTAX { ID &id TYPE &Value }
Field { IE : Set } ::= SEQUENCE { id IE.&id ({Set}), criticality IE.&criticality ({Set}{@id}), value IE.&Value ({Set}{@id}) }
Container { IE : Set } ::= SEQUENCE OF Field {{Set}}
id-UE INTEGER ::= 1
id-Usages INTEGER ::= 2
IEs IE ::= { { ID id-UE TYPE INTEGER } | { ID id-Usages TYPE SEQUENCE OF Usage } }
Report ::= SEQUENCE { protocolIEs Container {{IEs}} }
PDU ::= CHOICE { request SEQUENCE { value Report } }

ServingPLMN ::= PLMNidentity
PLMNidentity ::= OCTET STRING (SIZE (3))
END`

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var specs = must(compiler.Compile(extract.Source{Name: "m.asn", Text: modules}))

func newTable(t *schema.Type, options Options, fields ...string) (*Table, error) {
	for _, text := range fields {
		f, err := ParseField(text)
		if err != nil {
			return nil, err
		}
		options.Fields = append(options.Fields, f)
	}
	return New(options, valuepath.Resolver{}, []*schema.Type{t})
}

func message(typeName, json string) *traffic.Message {
	t := must(specs.Lookup(typeName))
	encoded := must(interpret.Append(t, asn1.BER, nil, must(interpret.ParseJSON(t, []byte(json), nil))))
	return &traffic.Message{Message: input.Message{Bytes: encoded}, Type: t, Rule: asn1.BER}
}

// rows returns those of a message with a space for each line end, and then the warnings. Both ways of writing must agree.
func rows(t *testing.T, m *traffic.Message, options Options, fields ...string) string {
	t.Helper()
	table, err := newTable(m.Type, options, fields...)
	if err != nil {
		return "ERROR " + err.Error()
	}
	warnings := ""
	w := table.NewWriter()
	v := must(interpret.Decode(m.Type, m.Rule, m.Bytes, nil))
	text := must(w.Append(nil, m, v, func(err error) { warnings += "WARNING " + err.Error() }))

	var streamed bytes.Buffer
	err = w.Stream(&streamed, m, must(interpret.DecodeStreamed(m.Type, m.Rule, m.Bytes, interpret.Settings{NoJSON: true}, nil)), func(error) {})
	if err != nil || streamed.String() != string(text) {
		t.Errorf("%q streamed gives %q and %v, and not %q", fields, &streamed, err, text)
	}
	return strings.TrimSpace(strings.ReplaceAll(string(text), "\n", " ") + warnings)
}

const (
	file = `{"name": "f", "note": "n", "sessions": [
		{"name": "a", "imsi": "21f3", "usage": [{"group": 10, "volume": 1}, {"group": 20, "volume": 2, "unit": "seconds"}]},
		{"name": "b", "imsi": "54f6", "usage": []},
		{"name": "c", "imsi": "87f9", "usage": [{"group": 20, "volume": 3}]}]}`
	pdu = `{"request": {"value": {"protocolIEs": [
		{"id": 2, "criticality": "reject", "value": [{"group": 10, "volume": 1}, {"group": 20, "volume": 2}]},
		{"id": 1, "criticality": "reject", "value": 7}]}}}`
)

func TestPaths(t *testing.T) {
	messages := map[string]*traffic.Message{"File": message("File", file), "PDU": message("PDU", pdu)}
	for _, c := range []struct{ message, each, fields, want string }{
		{"File", "", "name File.note value.note", "f,n,n"},
		{"File", "", "sessions.name sessions[*].imsi:tbcd sessions[1].name sessions[9].name", "a|b|c,123|456|789,b,"},
		{"File", "", "**.volume sessions.usage[group=video].volume **.usage[unit=seconds].volume sessions[imsi=54F6].name", "1|2|3,2|3,2,b"},
		{"File", "", "sessions[2].usage", `"[{""group"":20,""volume"":3}]"`},
		{"File", "", "sessions[9]", `""`},
		{"File", "", `sessions.1.name sessions.*.usage.*.volume .["name"] sessions[0]."name"`, "b,1|2|3,f,a"},
		{"File", "sessions.*", "name usage.0.volume", "a,1 b, c,3"},

		{"File", "sessions", "name ../name /name note usage.volume", "a,f,f,n,1|2 b,f,f,n, c,f,f,n,3"},
		{"File", "sessions.usage", "imsi:tbcd volume unit", "123,1,octets 123,2,seconds 789,3,octets"},
		{"File", "sessions[*].usage[*]", "../name ../../name ^.name ../../../../imsi:tbcd", "a,f,a,123 a,f,a,123 c,f,c,789"},
		{"File", "sessions.usage", "sessions.name /sessions[*].usage[*].volume $.sessions[1].name /**.imsi:tbcd", "a,1,b,123 a,2,b,123 c,3,b,789"},
		{"File", "**.usage", "../name volume", "a,1 a,2 c,3"},
		{"File", "sessions.usage[group=20]", "name .", `a,"{""group"":20,""volume"":2,""unit"":""seconds""}" c,"{""group"":20,""volume"":3}"`},

		{"PDU", "", "UE id-UE **.UE *.value.protocolIEs.UE *.value.protocolIEs[id=1].value *.value.protocolIEs[id=UE].value", "7,7,7,7,7,7"},
		{"PDU", "", ".:name *.value:name Usages.volume @type", "request,Report,1|2,PDU"},
		{"PDU", "", "**.id **.volume **.[id=1].value **.[0].group **.Usages[1].volume", "2|1,1|2,7,10,2"},
		{"PDU", "Usages", "UE volume /**.UE /**.volume", "7,1,7,1 7,2,7,2"},
		{"PDU", "*.value.protocolIEs", "id UE", "2,7 1,7"},
		{"PDU", "", "UE frame", "7, WARNING the field frame stays empty, as only a capture has it"},

		{"File", "", "a=sesions", "ERROR --field a=sesions: the type has no place for sesions; did you mean sessions?"},
		{"File", "", "sessions.imis", "ERROR --field sessions.imis: the type has no place for imis; did you mean imsi?"},
		{"File", "", "imsi", "ERROR --field imsi: the type has no place for imsi there; **.imsi finds it at any depth"},
		{"File", "sessions.usage", "volme", "ERROR --field volme: the type has no place for volme; did you mean volume?"},
		{"File", "sessions", "usage[group=vidoe]", "ERROR --field usage[group=vidoe]: no element can match [group=vidoe]; did you mean video?"},
		{"File", "sessions", "usage.volume:ip", "ERROR --field usage.volume: the path leads to INTEGER, which the format ip is not for"},
		{"File", "", "sessions.*.imis", "ERROR --field sessions.*.imis: the type has no place for imis; did you mean imsi?"},
		{"File", "", "name.*", "ERROR --field name.*: the type has no place for *"},
		{"File", "", "sessions/imsi", "ERROR --field sessions/imsi: the type has no place for sessions/imsi; write dots between the steps"},
		{"File", "", "name,note", "ERROR --field name,note: the type has no place for name,note; give the flag once for each path"},
		{"File", "sessions", "parent.name", "ERROR --field parent.name: the type has no place for parent; with --each, write ../ for the value around an element"},
		{"PDU", "", "*.value.Report", "ERROR --field *.value.Report: the type has no place for Report; that is the name of a type, so leave it out"},
		{"File", "", "sessions:tbcd", "ERROR --field sessions: the path leads to SEQUENCE, which the format tbcd is not for; go on to a member, such as imsi"},
		{"File", "name", "name", "ERROR --each name: the path leads to a character string, and not to a list"},
		{"File", "", "../name", "ERROR --field ../name: a message has no parent; .. is for the elements of --each"},
		{"File", "", "**.usage.**.volume", "ERROR --field **.usage.**.volume: a path may have ** only once"},
		{"PDU", "", "Usags", "ERROR --field Usags: the type has no place for Usags; did you mean Usages?"},
		{"PDU", "", "*.value.protocolIEs[id=1].value.volume", "ERROR --field *.value.protocolIEs[id=1].value.volume: the type has no place for volume"},
	} {
		if got := rows(t, messages[c.message], Options{Each: c.each}, strings.Fields(c.fields)...); got != c.want {
			t.Errorf("--each %q %s:\n got %s\nwant %s", c.each, c.fields, got, c.want)
		}
	}
}

func TestFormats(t *testing.T) {
	const misfit = " WARNING"
	for _, c := range []struct{ value, format, want string }{
		{`"octets": "00010100000000f1"`, "tbcd", "001010000000001"},
		{`"octets": "001010000000001f"`, "BCD", "001010000000001"},
		{`"list": ["21", "43"]`, "tbcd", "12|34"},
		{`"octets": "915155050021f3"`, "address", "+15555000123"},
		{`"octets": "8121f3"`, "Address-String", "123"},
		{`"octets": "91a1f3"`, "address", "'+1*3"},
		{`"octets": "81a1f3"`, "address", "1*3"},
		{`"octets": "91"`, "address", "'+"},
		{`"octets": "1121"`, "address", "0x1121" + misfit},
		{`"octets": "00f110"`, "plmn", "001-01"},
		{`"octets": "130014"`, "plmn", "310-410"},
		{`"ran": "134001"`, "plmn", "310-410"},
		{`"octets": "1300"`, "plmn", "0x1300" + misfit},
		{`"octets": "2602282359592d0530"`, "timestamp", "2026-02-28T23:59:59-05:30"},
		{`"octets": "9912310000002b0000"`, "time", "1999-12-31T00:00:00+00:00"},
		{`"octets": "2602292359592b0000"`, "timestamp", "0x2602292359592b0000" + misfit},
		{`"octets": "2802292359592b0000"`, "timestamp", "2028-02-29T23:59:59+00:00"},
		{`"octets": "9602290000002b0000"`, "timestamp", "1996-02-29T00:00:00+00:00"},
		{`"octets": "2604310000002b0000"`, "timestamp", "0x2604310000002b0000" + misfit},
		{`"octets": "26040a0000002b0000"`, "timestamp", "0x26040a0000002b0000" + misfit},
		{`"octets": "2613010000002b0000"`, "timestamp", "0x2613010000002b0000" + misfit},
		{`"octets": "2601000000002b0000"`, "timestamp", "0x2601000000002b0000" + misfit},
		{`"octets": "2602282400002b0000"`, "timestamp", "0x2602282400002b0000" + misfit},
		{`"octets": "260228235959200000"`, "timestamp", "0x260228235959200000" + misfit},
		{`"octets": "83aa7e80"`, "timestamp", "1970-01-01T00:00:00Z"},
		{`"octets": "0000000080000000"`, "timestamp", "2036-02-07T06:28:16.5Z"},
		{`"octets": "3230323630333031303931353032"`, "timestamp", "2026-03-01T09:15:02"},
		{`"when": "20260301091502.5+0100"`, "timestamp", "2026-03-01T09:15:02.5+01:00"},
		{`"address": {"binary": "c0000201"}`, "IPv4", "192.0.2.1"},
		{`"address": {"written": "2001:db8::1"}`, "ip", "2001:db8::1"},
		{`"bits": {"value": "c000020120010db8000000000000000000000001", "length": 160}`, "ip", "192.0.2.1|2001:db8::1"},
		{`"octets": "c00002"`, "ip", "0xc00002" + misfit},
		{`"number": 5`, "ip", "5" + misfit},
		{`"octets": "c3a92c22"`, "text", `"é,"""`},
		{`"octets": "1b5b324a"`, "text", "0x1b5b324a" + misfit},
		{`"text": "ab"`, "hex", "6162"},
		{`"bits": {"value": "0000000110", "length": 36}`, "number", "17"},
		{`"octets": "010000000000000000"`, "number", "18446744073709551616"},
		{`"text": "ab"`, "json", `"""ab"""`},

		{`"flag": true`, "", "true"},
		{`"number": -5`, "", "-5"},
		{`"real": -1.5`, "", "-1.5"},
		{`"bits": {"value": "c0", "length": 3}`, "", `"{""value"":""c0"",""length"":3}"`},
		{`"text": "a\u001b[2J"`, "", `"""a\x1b[2J"""`},
		{`"text": "=SUM(A1)"`, "", "'=SUM(A1)"},
		{`"text": " @x"`, "", "' @x"},
		{`"text": "+1"`, "", "'+1"},
		{`"text": "-1+2;=x"`, "", `"'-1+2;'=x"`},
		{`"text": "a; \"@x\tb=1\t+1;c-d"`, "", "\"a; \"\"'@x\tb=1\t'+1;c-d\""},
		{`"text": "a\n=x"`, "", `"a '=x"`},
		{`"octets": "3d31"`, "text", "'=1"},
	} {
		field := "a=*"
		if c.format != "" {
			field += ":" + c.format
		}
		got := rows(t, message("Value", "{"+c.value+"}"), Options{}, field)
		if before, _, isMisfit := strings.Cut(got, misfit); isMisfit {
			got = before + misfit
		}
		if got != c.want {
			t.Errorf("%s as %s: got %s, want %s", c.value, c.format, got, c.want)
		}
	}
}

// No format lets a sender begin a cell with a sign that starts a formula, not even one that the value does not fit.
func TestNoFormatMakesAFormula(t *testing.T) {
	for _, sign := range []string{"=", "+", "-", "@", "\t", "\r", "\n="} {
		for _, rest := range []string{"1", "1+2", "SUM(A1)", `"a",1`} {
			asText := fmt.Sprintf(`{"text": %q}`, sign+rest)
			asOctets := fmt.Sprintf(`{"octets": "%x"}`, sign+rest)
			for _, value := range []string{asText, asOctets} {
				checkNoFormula(t, message("Value", value))
			}
		}
	}
}

func checkNoFormula(t *testing.T, m *traffic.Message) {
	t.Helper()
	fields := []string{"a=*"}
	for _, name := range formatNames() {
		fields = append(fields, name+"=*:"+name)
	}
	writer := must(newTable(m.Type, Options{}, fields...)).NewWriter()
	row := must(writer.Append(nil, m, must(interpret.Decode(m.Type, m.Rule, m.Bytes, nil)), func(error) {}))
	number := regexp.MustCompile(`^[+-]\d+$`)
	for i, cell := range must(csv.NewReader(bytes.NewReader(row)).Read()) {
		if strings.IndexAny(cell, "=+-@\t\r\n") == 0 && !number.MatchString(cell) {
			t.Errorf("%s gives the cell %q", fields[i], cell)
		}
	}
}

func TestSpreadsheet(t *testing.T) {
	got := rows(t, message("File", file), Options{Each: "sessions[name=c]", Spreadsheet: true}, "imsi:tbcd", "name", "usage.volume")
	if want := `"=""789""",c,3`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	table := must(newTable(must(specs.Lookup("File")), Options{Spreadsheet: true}, "a,b=name", "@file"))
	if got, want := string(table.Header()), "\uFEFF\"a,b\",'@file\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAListThatStaysInTheInput(t *testing.T) {
	const sessions = 20_000
	var json, want strings.Builder
	for i := range sessions {
		fmt.Fprintf(&json, `,{"name": "s%d", "imsi": "21", "usage": [{"group": 1, "volume": %[1]d}, {"group": 2, "volume": 0}]}`, i)
		fmt.Fprintf(&want, "s%d,%[1]d,last,s19999,and some more to fill the row\ns%[1]d,0,last,s19999,and some more to fill the row\n", i)
	}
	m := message("File", `{"name": "and some more to fill the row", "note": "last", "sessions": [`+json.String()[1:]+`]}`)
	streamed := must(interpret.DecodeStreamed(m.Type, m.Rule, m.Bytes, interpret.Settings{NoJSON: true}, nil))
	if head := streamed.Value().Items()[1].Items(); len(head) == sessions {
		t.Fatal("the list has no tail")
	}

	w := must(newTable(m.Type, Options{Each: "sessions.usage"}, "name", "volume", "note", "sessions[19999].name", "/name")).NewWriter()
	var got strings.Builder
	if err := w.Stream(&got, m, streamed, nil); err != nil || got.String() != want.String() {
		t.Errorf("got %v, and %d bytes for %d", err, got.Len(), want.Len())
	}
	whole := must(interpret.Decode(m.Type, m.Rule, m.Bytes, nil))
	if text, err := w.Append(nil, m, whole, nil); !errors.Is(err, interpret.ErrNotSmall) || text != nil {
		t.Errorf("Append gave %d bytes and %v", len(text), err)
	}

	got.Reset()
	err := must(newTable(m.Type, Options{}, "sessions")).NewWriter().Stream(&got, m, streamed, nil)
	if found := strings.Count(got.String(), "imsi"); err != nil || found != sessions {
		t.Errorf("the list's JSON has %d elements, and %v", found, err)
	}
}

func TestARepeatedIEIsNotLost(t *testing.T) {
	twice := strings.Replace(pdu, "[", `[{"id": 1, "criticality": "reject", "value": 6},`, 1)
	if got := rows(t, message("PDU", twice), Options{}, "UE"); got != "6|7" {
		t.Errorf("got %s", got)
	}
}

// FuzzField holds that any field is refused, or gives one sound cell in each row.
func FuzzField(f *testing.F) {
	f.Add("sessions.usage", "a=../imsi:tbcd")
	f.Add("**.usage", "/**.usage[group=web].volume:number")
	f.Add("*.value.protocolIEs", "x=UE:name")
	messages := []*traffic.Message{message("File", file), message("PDU", pdu)}
	f.Fuzz(func(t *testing.T, each, field string) {
		for _, m := range messages {
			table, err := newTable(m.Type, Options{Each: each}, field)
			if err != nil {
				continue
			}
			v := must(interpret.Decode(m.Type, m.Rule, m.Bytes, nil))
			text := must(table.NewWriter().Append(table.Header(), m, v, func(error) {}))
			if _, err := csv.NewReader(bytes.NewReader(text)).ReadAll(); err != nil {
				t.Errorf("%q: %v", text, err)
			}
		}
	})
}
