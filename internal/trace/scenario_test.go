package trace

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"flag"
	"fmt"
	"hash/crc32"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/compiler"
	"github.com/busyhour/busyhour/internal/compiler/schema"
	"github.com/busyhour/busyhour/internal/interpret"
)

// A scenario is a capture in the protocol of testdata/Toy.asn, written as a line for each message:
//
//	gnb1>amf1 InitialUEMessage ran=1 nas=register:1 | imsi-001010000000001
//
// After the bar comes what a test expects. The nodes' names give the protocol, and a
// letter after one, as in gnb1b, is another address of it. Messages are 10 ms apart,
// unless a word such as +2s or @15ms says otherwise. The word "again" resends the last chunk.

var toy = sync.OnceValue(func() *schema.Schema {
	return must(compiler.Options{}.Load(filepath.Join("testdata", "Toy.asn")))
})

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var nodeKinds = map[string]struct {
	network byte
	port    uint16
	ppid    uint32 // of its messages to a core node
}{
	"gnb": {1, 50000, 60}, "amf": {2, 38412, 60},
	"enb": {3, 50000, 18}, "mme": {4, 36412, 18},
	"du": {5, 50000, 62}, "cu": {6, 38472, 62},
	"peer": {7, 36422, 27},
}

// nodeOf returns a node's address, its name without the letter of that address, and its payload protocol.
func nodeOf(name string) (address netip.AddrPort, node string, ppid uint32) {
	digit := strings.IndexAny(name, "123456789")
	kind := nodeKinds[name[:digit]]
	path := byte(len(name) - digit - 1)
	ip := netip.AddrFrom4([4]byte{10, path, kind.network, name[digit] - '0'})
	return netip.AddrPortFrom(ip, kind.port), name[:digit+1], kind.ppid
}

// nasPDUs are short NAS messages. A number after the name goes where they have a verb.
var nasPDUs = map[string]string{
	"register":       "7e004179000d0100f110f0ff0000000000%s", // by a SUCI that conceals nothing
	"concealed":      "7e004179000d0100f110f0ff0101abcdef%s",
	"registerByGUTI": "7e004179000bf200f110010041%08x",
	"accept":         "7e0042010177000bf200f110010041%08x",
	"reject":         "7e0044%02x",
	"identify":       "7e005b01",
	"identity":       "7e005c000d0100f110f0ff0000000000%s",
	"challenge":      "7e005600020000",
	"response":       "7e0057",
	"authFailure":    "7e0059%02x",
	"authReject":     "7e0058",
	"secure":         "7e0300000000007e005d%d20002f0f0",
	"secured":        "7e0400000000007e005e",
	"protected":      "7e0200000000017e0043", // a Registration complete, unless it is ciphertext
	"service":        "7e004c000007f40041%08x",
	"serviceInFull":  "7e004c000007f4004100000001" + "71000d7e004c000007f4004100000001",
	"served":         "7e004e",
	"switchOff":      "7e004509000bf200f110010041%08x",
	"session":        "7e00670100062e%02x01c1ffff",
	"noSession":      "7e00680100052e%02x01c31b",
	"returned":       "7e00680100062e%02x01c1ffff585a",
	"short":          "7e",

	"attach":       "07417108091010000000%s02e0e000040201d011",
	"attachReject": "0744%02x",
	"serviceEPS":   "c7000000",
	"newGUTI":      "07500bf600f110000101%08x",
}

func nasOf(word string) string {
	name, argument, _ := strings.Cut(word, ":")
	n, _ := strconv.Atoi(argument)
	format := nasPDUs[name]
	switch {
	case strings.Contains(format, "%s"): // the last digits of an IMSI, in TBCD
		return fmt.Sprintf(format, fmt.Sprintf("%d%d%d%d", n/100%10, n/1000%10, n%10, n/10%10))
	case argument != "":
		return fmt.Sprintf(format, n)
	}
	return format
}

// ieOf returns the id and the JSON of an IE.
func ieOf(key, value string, ppid uint32) (int, string) {
	ids := map[uint32][2]int{60: {85, 10}, 18: {8, 0}, 62: {41, 140}, 27: {9, 9}}[ppid]
	switch key {
	case "ran":
		return ids[0], value
	case "core":
		return ids[1], value
	case "newCore":
		return 40, value
	case "oldRAN":
		return 47, value
	case "nas":
		return 38, strconv.Quote(nasOf(value))
	case "rrc": // PDCP's header, the toy's transfer message, and a MAC-I
		return 50, fmt.Sprintf(`"000100%02x%s00000000"`, len(nasOf(value))/2, nasOf(value))
	case "noise":
		return 50, strconv.Quote(value)
	case "cause":
		return 15, fmt.Sprintf(`{"radio":%q}`, value)
	case "name":
		return 82, `"` + value + `"`
	case "tmsi":
		return 26, fmt.Sprintf(`{"set":"0040","pointer":"04","tmsi":"%08x"}`, must(strconv.Atoi(value)))
	case "imsi":
		return 43, strconv.Quote(value)
	case "reset":
		return 88, `[{"amf":` + value + `}]`
	case "container":
		return 101, strconv.Quote(value)
	case "sessions":
		return 74, "[" + value + "]"
	case "failed":
		return 58, `[{"id":` + value + `,"why":"20"}]` // radio: busy
	}
	panic("no such IE: " + key)
}

// encodings caches the results of encode, which is slow. The scenarios repeat their lines often.
var encodings sync.Map

// encode returns the named message with some IEs in JSON. A name that the toy lacks is hexadecimal octets.
func encode(message string, ies []string) []byte {
	key := fmt.Sprint(message, ies)
	if known, ok := encodings.Load(key); ok {
		return known.([]byte)
	}
	octets := encodeUncached(message, ies)
	encodings.Store(key, octets)
	return octets
}

func encodeUncached(message string, ies []string) []byte {
	pdu := must(toy().Lookup("NGAP-PDU"))
	for _, alternative := range pdu.Fields {
		for _, row := range alternative.Type.Field("value").Type.Table.Rows {
			if row.Type != nil && typeName(row.Type) == message {
				text := fmt.Sprintf(`{%q:{"code":%d,"value":{"protocolIEs":[%s]}}}`,
					alternative.Name, row.Keys[0].N(), strings.Join(ies, ","))
				return must(interpret.Append(pdu, asn1.APER, nil, must(interpret.ParseJSON(pdu, []byte(text), nil))))
			}
		}
	}
	return must(hex.DecodeString(message))
}

// A captureWriter makes a pcap of raw IP.
type captureWriter struct {
	bytes.Buffer
	now    time.Duration
	chunks uint32
}

func (w *captureWriter) packet(src, dst netip.AddrPort, tag, ppid uint32, data []byte) {
	const linkRaw, ipHeader, sctpHeader, chunkHeader = 101, 20, 12, 16
	put := func(order binary.ByteOrder, values ...any) {
		for _, v := range values {
			_ = binary.Write(w, order, v) // to memory
		}
	}
	if w.Len() == 0 {
		put(binary.LittleEndian, []uint32{0xA1B2C3D4, 4<<16 | 2, 0, 0, 1 << 16, linkRaw})
	}
	padding := make([]byte, -len(data)&3)
	size := uint32(ipHeader + sctpHeader + chunkHeader + len(data) + len(padding))
	put(binary.LittleEndian, []uint32{uint32(w.now / time.Second), uint32(w.now % time.Second / time.Microsecond), size, size})
	put(binary.BigEndian, []uint32{0x45<<24 | size, 0, 64<<24 | 132<<16}, src.Addr().As4(), dst.Addr().As4())
	put(binary.BigEndian, src.Port(), dst.Port(), tag, uint32(0))
	put(binary.BigEndian, []uint32{3<<16 | uint32(chunkHeader+len(data)), w.chunks, 0, ppid}, data, padding)
}

// captureOf returns a scenario's capture, and what its lines expect. A tag that is not 0 serves for all associations.
func captureOf(scenario string, tag uint32) (capture []byte, expected []string) {
	var w captureWriter
	for line := range strings.Lines(strings.TrimSpace(scenario)) {
		line, want, hasWant := strings.Cut(line, "|")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		if hasWant {
			expected = append(expected, strings.TrimSpace(want))
		}
		sender, receiver, _ := strings.Cut(words[0], ">")
		src, from, ppid := nodeOf(sender)
		dst, to, _ := nodeOf(receiver)

		w.now += 10 * time.Millisecond
		w.chunks++
		var ies []string
		for _, word := range words[2:] {
			switch {
			case word == "again":
				w.chunks--
			case word[0] == '+':
				w.now += must(time.ParseDuration(word[1:])) - 10*time.Millisecond
			case word[0] == '@':
				w.now = must(time.ParseDuration(word[1:]))
			default:
				key, value, _ := strings.Cut(word, "=")
				id, text := ieOf(key, value, ppid)
				ies = append(ies, fmt.Sprintf(`{"id":%d,"criticality":null,"value":%s}`, id, text))
			}
		}
		w.packet(src, dst, cmp.Or(tag, crc32.ChecksumIEEE([]byte(from+to))), ppid, encode(words[1], ies))
	}
	return w.Bytes(), expected
}

func save(tb testing.TB, capture []byte) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "capture.pcap")
	if err := os.WriteFile(path, capture, 0o666); err != nil {
		tb.Fatal(err)
	}
	return path
}

// A recording is an Output that keeps everything.
type recording struct {
	ues, contents, text, json []string
	warnings, badInputs       []string
	err                       error
}

func (r *recording) Message(m *Message) error {
	name := "-"
	if u := m.ue(); u != nil {
		name = strings.Replace(u.String(), "imsi-001010000000", "imsi-", 1)
	}
	r.ues = append(r.ues, name)
	r.contents = append(r.contents, string(m.appendContents(nil)))
	r.text = append(r.text, string(m.AppendText(nil)))
	r.json = append(r.json, string(m.AppendJSON(nil)))
	return nil
}

func (r *recording) Flush() error       { return nil }
func (r *recording) Warning(err error)  { r.warnings = append(r.warnings, err.Error()) }
func (r *recording) BadInput(err error) { r.badInputs = append(r.badInputs, err.Error()) }

func record(options Options, files ...string) *recording {
	options.Specs = cmp.Or(options.Specs, toy())
	r := new(recording)
	r.err = Run(context.Background(), files, options, r)
	return r
}

// play traces a scenario.
func play(t *testing.T, options Options, scenario string) (r *recording, expected []string) {
	t.Helper()
	capture, expected := captureOf(scenario, 0)
	return record(options, save(t, capture)), expected
}

var update = flag.Bool("update", false, "write testdata/toy.pcap")

// TestToyCapture keeps up to date the capture that the command's own tests read.
func TestToyCapture(t *testing.T) {
	capture, _ := captureOf(`
		gnb1>amf1 NGSetupRequest name=<b>east</b>
		amf1>gnb1 NGSetupResponse
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1
		gnb1>amf1 InitialUEMessage ran=2 nas=register:2
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=accept:1
		amf1>gnb1 DownlinkNASTransport ran=2 core=2 nas=reject:7
		amf1>gnb1 UEContextReleaseCommand core=2 cause=lost`, 0)
	path := filepath.Join("testdata", "toy.pcap")
	if *update {
		if err := os.WriteFile(path, capture, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(must(os.ReadFile(path)), capture) {
		t.Errorf("%s is out of date; run this test with -update", path)
	}
}
