package input

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/gopacket/gopacket/layers"

	"github.com/busyhour/busyhour/internal/corpus"
)

const whole = flagBegin | flagEnd

func TestLinks(t *testing.T) {
	packet := sctp(50001, data(1, whole, "a"))
	v4, v6 := ipv4(protoSCTP, packet), ipv6(protoSCTP, packet)
	for _, tt := range []struct {
		link  layers.LinkType
		frame string
	}{
		{linkEthernet, ethernet(0x0800, v4) + "\xde\xad\xbe\xef"},
		{linkEthernet, ethernet(0x88A8, unhex("0001 8100 0002 86dd")+v6)},
		{linkEthernet, ethernet(0x8847, unhex("00001040 00002140")+v4)},
		{linkSLL, strings.Repeat("\x00", 14) + "\x08\x00" + v4},
		{linkSLL2, "\x86\xdd" + strings.Repeat("\x00", 18) + v6},
		{linkNull, "\x02\x00\x00\x00" + v4},
		{linkLoop, "\x00\x00\x00\x18" + v6},
		{linkSCTP, packet},
		{linkIPv6, ipv6(protoDestination, unhex("8400 010400000000")+packet)},
		{linkRaw, ipv4(protoIPv6, v6)},
		{linkRaw, ipv4(protoGRE, unhex("2000 0800 00000001")+v4)},
		{linkRaw, ipv4(protoUDP, udp(9899, packet))},
		{linkRaw, ipv4(protoUDP, udp(4789, unhex("08000000 00000100")+ethernet(0x0800, v4)))},
	} {
		check(t, pcapOf(tt.link, tt.frame), Options{}, "f: frame 1 = 61")
	}
	check(t, pcapOf(105, "x", "y"), Options{}, "error: f: frame 1: link type 105 is not supported")
}

func packetsOf(t *testing.T, file string) (packets []Packet) {
	t.Helper()
	for m, err := range Messages(iotest.OneByteReader(strings.NewReader(file)), "f", Options{}) {
		if err != nil {
			t.Fatal(err)
		}
		packets = append(packets, *m.Packet)
	}
	return packets
}

func TestPcapngSectionsAndInterfaces(t *testing.T) {
	frame := func(tsn uint32) string { return sctpIn4(data(tsn, whole, "a")) }
	bigEndian := unhex("0a0d0d0a 0000001c 1a2b3c4d 00010000 ffffffffffffffff 0000001c 00000001 00000014 00650000 00000000 00000014") +
		unhex("00000003 00000044 00000034") + frame(5) + unhex("00000044")
	file := pcapngOf(ethernet(0x0800, frame(1)), frame(2)) + pcapngOf(ethernet(0x0806, ""), frame(4)) + bigEndian
	check(t, gzipped(file), Options{}, "f: frame 1 = 61", "f: frame 2 = 61", "f: frame 4 = 61", "f: frame 5 = 61")

	want := Packet{
		Frame: 1, Time: captureTime, Transport: SCTP, PPID: ppidNGAP, Tag: 77, TSN: 1, Protocol: byPPID[ppidNGAP],
		Src: netip.MustParseAddrPort("192.0.2.1:50000"), Dst: netip.MustParseAddrPort("192.0.2.2:50001"),
	}
	for _, file := range []string{file, pcapOf(linkRaw, frame(1))} {
		if got := packetsOf(t, file)[0]; got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestDamagedCaptures(t *testing.T) {
	first, second := sctpIn4(data(1, whole, "a")), sctpIn4(data(2, whole, "bcdefgh"))
	for _, file := range []string{pcapOf(linkRaw, first, second), pcapngOf(ethernet(0x0800, first), second)} {
		check(t, file[:len(file)-9], Options{}, "f: frame 1 = 61",
			fmt.Sprintf("error: f: frame 2: the capture is cut short: it ends at byte %d", len(file)-9))
	}
	check(t, pcapOf(linkRaw, second[:len(second)-4], first), Options{},
		"error: f: frame 1: only 4 of the message's 7 bytes were captured", "f: frame 2 = 61")
	check(t, pcapOf(linkRaw)+strings.Repeat("\x7f", 16), Options{}, "error: f: frame 1: the capture is damaged at byte 40")
	check(t, "0011", Options{Format: Capture}, "error: f: this is neither pcap nor pcapng")
}

func TestIPFragments(t *testing.T) {
	packet := sctp(50001, data(1, whole, "abcdefghijklm"))
	v4 := func(from, to int) string {
		header := ipv4Header(protoSCTP)
		header.FragOffset = uint16(from / 8)
		if to < len(packet) {
			header.Flags = layers.IPv4MoreFragments
		}
		return wrap(header, packet[from:to])
	}
	v6 := func(from, to int) string {
		if to < len(packet) {
			return ipv6(protoFragment, unhex(fmt.Sprintf("8400 %04x 00000009", from|1))+packet[from:to])
		}
		return ipv6(protoFragment, unhex(fmt.Sprintf("8400 %04x 00000009", from))+packet[from:to])
	}
	for _, part := range []func(from, to int) string{v4, v6} {
		check(t, pcapOf(linkRaw, part(32, 44), part(0, 16), part(0, 16), part(8, 32)), Options{}, "f: frame 4 = 6162636465666768696a6b6c6d")
		check(t, pcapOf(linkRaw, part(32, 44), part(0, 16)), Options{}, "warning: f: frame 1: the other fragments", "warning: f: no messages")
	}
}

func checkChunks(t *testing.T, frames []string, want ...string) {
	t.Helper()
	for i, chunks := range frames {
		frames[i] = sctpIn4(chunks)
	}
	check(t, pcapOf(linkRaw, frames...), Options{}, want...)
}

func TestSCTP(t *testing.T) {
	const sack, diameter = 3, 46
	checkChunks(t, []string{chunk(sack, 0, "", 0, 0, 0) + data(1, whole, "a") + chunk(chunkData, whole, "x", 2, 0, diameter) + data(3, whole, "b")},
		"f: frame 1 = 61", "f: frame 1 = 62")
	// Sent again; the same data anew; and a made-up capture that never counts.
	checkChunks(t, []string{data(1, whole, "a"), data(1, whole, "a") + data(2, whole, "a"), data(2, whole, "b")},
		"f: frame 1 = 61", "f: frame 2 = 61", "f: frame 3 = 62")
	// Out of order, with a repeat, across the wrap of the TSN, and next to another message.
	checkChunks(t, []string{
		data(1, flagEnd, "d"), data(2, flagBegin, "e"), data(1<<32-2, flagBegin, "a"), data(0, 0, "c"), data(0, 0, "c"),
		data(1<<32-1, 0, "b"), data(3, flagEnd, "f"), data(1, flagEnd, "d"),
	}, "f: frame 6 = 61626364", "f: frame 7 = 6566")
	checkChunks(t, []string{data(1, flagBegin, "a"), data(3, whole, "c")},
		"f: frame 2 = 63", "error: f: frame 1: this SCTP fragment's message is incomplete")
	checkChunks(t, []string{
		chunk(chunkIData, flagBegin, "a", 1, 1<<16, 0, ppidNGAP), chunk(chunkIData, flagBegin, "x", 2, 2<<16, 0, diameter),
		chunk(chunkIData, flagEnd, "c", 5, 1<<16, 0, 2), chunk(chunkIData, flagEnd, "y", 4, 2<<16, 0, 1),
		chunk(chunkIData, 0, "b", 3, 1<<16, 0, 1), chunk(chunkIData, whole, "d", 6, 1<<16, 1, ppidNGAP),
	}, "f: frame 5 = 616263", "f: frame 6 = 64")
}

func TestSCTPPathsAndRestarts(t *testing.T) {
	packet := sctp(50001, data(1, whole, "a"))
	restart := wrap(&layers.SCTP{SrcPort: 50001, DstPort: 50000}, chunk(chunkInit, 0, "", 77, 0, 0, 1))
	check(t, pcapOf(linkRaw, ipv4(protoSCTP, packet), ipv6(protoSCTP, packet), ipv4(protoSCTP, restart), ipv4(protoSCTP, packet)),
		Options{}, "f: frame 1 = 61", "f: frame 4 = 61")
}

func TestIdentify(t *testing.T) {
	for _, tt := range []struct {
		transport Transport
		ppid      uint32
		port      uint16
		want      string
	}{
		{SCTP, 18, 1, "s1ap"}, {SCTP, 0, 38472, "f1ap"}, {SCTP, 60 << 24, 1, "ngap"}, {SCTP, 70, 36422, "e2ap"},
		{SCTP, 46, 36412, ""}, {UDP, 0, 2944, "h248"}, {UDP, 0, 36412, ""},
	} {
		got := ""
		if p, _ := identify(&Packet{Transport: tt.transport, PPID: tt.ppid, Src: netip.AddrPortFrom(netip.Addr{}, tt.port)}); p != nil {
			got = p.Name
		}
		if got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}

func TestUDP(t *testing.T) {
	file := pcapOf(linkRaw, ipv4(protoUDP, udp(53, "a")), ipv4(protoUDP, udp(2944, "b")))
	check(t, file, Options{}, "f: frame 2 = 62")
	check(t, file, Options{Select: func(p *Packet) bool { return p.Dst.Port() == 53 }}, "f: frame 1 = 61")
}

func TestTPKT(t *testing.T) {
	const a, bc = "\x03\x00\x00\x05a", "\x03\x00\x00\x06bc"
	check(t, pcapOf(linkRaw, tcp(1<<32-3, ""), tcp(1<<32-2, a+bc[:1]), tcp(7, bc[4:]+a), tcp(1<<32-2, a), tcp(3, bc[:4])), Options{},
		"f: frame 2 = 61", "f: frame 5 = 6263", "f: frame 5 = 61")
	check(t, pcapOf(linkRaw, tcp(0, "tail"), tcp(4, a), tcp(20, bc+a[:2])), Options{}, "f: frame 2 = 61",
		"error: f: frame 3: 11 bytes of the TCP stream before this frame are not", "f: frame 3 = 6263",
		"error: f: frame 3: the TCP stream ends within a message")
	check(t, pcapOf(linkRaw, tcp(0, a+"junk"), tcp(9, a)), Options{}, "f: frame 1 = 61", "error: f: frame 1: expected a TPKT header", "f: frame 2 = 61")
}

var exported = "\x00\x0c\x00\x10lte-rrc.ul.ccch\x00" + unhex("0014 0004 7f000001 0019 0004 00001234 0018 0004 00000002 0000 0000") + "a"

func TestExportedPDU(t *testing.T) {
	check(t, pcapOf(linkExportedPDU, exported, "\x00\x0c\x00\x03sip\x00\x00\x00\x00x", exported[:9]), Options{},
		"f: frame 1 = 61", "error: f: frame 3: the exported PDU ends")
	p := packetsOf(t, pcapOf(linkExportedPDU, exported))[0]
	got := fmt.Sprintf("%v %s %s %s %s", p.Src, p.Transport, p.Protocol.Module, p.Protocol.Type, p.Protocol.Rule)
	if want := "127.0.0.1:4660 tcp EUTRA-RRC-Definitions UL-CCCH-Message uper"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWaitListGivesUpOldestFirst(t *testing.T) {
	var list waitList
	var order []int
	waiters := make([]waiter, 3)
	for i := range waiters {
		waiters[i].onAbandon = func() { order = append(order, i) }
		list.touch(&waiters[i], 10000)
	}
	list.touch(&waiters[0], 10000)
	list.shrinkTo(15000)
	if fmt.Sprint(order) != "[1 2]" {
		t.Errorf("gave up on %v, want [1 2]", order)
	}
}

func TestCorpusCaptures(t *testing.T) {
	files, _ := filepath.Glob(corpus.Path(t, "asn1", "captures", "*.pcap*"))
	if len(files) == 0 {
		t.Fatal("no captures")
	}
	type pdu struct {
		Frame         int
		Protocol, Hex string
	}
	for _, file := range files {
		var got, want []pdu
		for line := range bytes.Lines(readFile(t, strings.TrimSuffix(file, filepath.Ext(file))+".expected.jsonl")) {
			var p pdu
			must(json.Unmarshal(line, &p))
			want = append(want, p)
		}
		for m, err := range Messages(bytes.NewReader(readFile(t, file)), file, Options{}) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, pdu{m.Packet.Frame, m.Packet.Protocol.Name, fmt.Sprintf("%x", m.Bytes)})
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: -want +got:\n%s", file, diff)
		}
	}
	for name, want := range map[string]int{"fax-call-megaco.pcap": 130, "sctp-megaco.pcap": 1} {
		if got := len(packetsOf(t, string(readFile(t, corpus.Path(t, "megaco", "captures", name))))); got != want {
			t.Errorf("%s has %d messages, want %d", name, got, want)
		}
	}
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	b, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func FuzzCapture(f *testing.F) {
	fragment := ipv4Header(protoSCTP)
	fragment.Flags = layers.IPv4MoreFragments
	fuzz(f, Options{Format: Capture, Select: func(*Packet) bool { return true }},
		pcapngOf(ethernet(0x0800, sctpIn4(data(1, flagBegin, "a"))), ipv6(protoUDP, udp(2944, "b"))),
		pcapOf(linkRaw, sctpIn4(data(2, flagEnd, "a")+data(1, 0, "b")+data(0, flagBegin, "c")+chunk(chunkIData, 0, "d", 3, 0, 0, 1))),
		pcapOf(linkRaw, tcp(0, ""), tcp(4, "\x05a"), tcp(1, "\x03\x00\x00")),
		pcapOf(linkRaw, wrap(fragment, "12345678"), ipv6(protoFragment, unhex("8400 0008 00000009")+"x")),
		pcapOf(linkRaw, overSCTPAs(ppidM3UA, m3ua(xudt(0x81, tcapBegin[:3]))), overSCTPAs(ppidM2PA, m2pa(xudt(0, tcapBegin[3:])))),
		pcapOf(linkRaw, tunnels(sctpIn4(data(1, whole, "a")))...),
		pcapOf(linkRaw, ipv4(protoUDP, udp(portGSMTAP, gsmtap(13, 1, "a")))),
		pcapOf(linkExportedPDU, exported, exportedByTable("udp.port", 2944, "a")))
}
