package input

import (
	"bytes"
	"encoding/binary"
	"net"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

// Captures for tests are built with gopacket where it can, as a second opinion
// on the formats.

var captureTime = time.Date(2024, 5, 6, 7, 8, 9, 123456000, time.UTC)

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func infoOf(frame string) gopacket.CaptureInfo {
	return gopacket.CaptureInfo{Timestamp: captureTime, CaptureLength: len(frame), Length: len(frame)}
}

func pcapOf(link layers.LinkType, frames ...string) string {
	var buf bytes.Buffer
	w := pcapgo.NewWriter(&buf)
	must(w.WriteFileHeader(1<<18, link))
	for _, frame := range frames {
		must(w.WritePacket(infoOf(frame), []byte(frame)))
	}
	return buf.String()
}

// pcapngOf returns a section with an Ethernet interface and a raw one, and a frame on each.
func pcapngOf(ethernet, raw string) string {
	var buf bytes.Buffer
	w, err := pcapgo.NewNgWriter(&buf, layers.LinkTypeEthernet)
	must(err)
	must(w.WritePacket(infoOf(ethernet), []byte(ethernet)))
	info := infoOf(raw)
	info.InterfaceIndex, err = w.AddInterface(pcapgo.NgInterface{LinkType: layers.LinkTypeRaw})
	must(err)
	must(w.WritePacket(info, []byte(raw)))
	must(w.Flush())
	return buf.String()
}

func wrap(layer gopacket.SerializableLayer, payload string) string {
	buf := gopacket.NewSerializeBuffer()
	must(gopacket.SerializeLayers(buf, gopacket.SerializeOptions{FixLengths: true}, layer, gopacket.Payload(payload)))
	return string(buf.Bytes())
}

func ethernet(kind layers.EthernetType, payload string) string {
	mac := make(net.HardwareAddr, 6)
	return wrap(&layers.Ethernet{SrcMAC: mac, DstMAC: mac, EthernetType: kind}, payload)
}

func ipv4Header(proto layers.IPProtocol) *layers.IPv4 {
	return &layers.IPv4{Version: 4, Protocol: proto, SrcIP: net.IP{192, 0, 2, 1}, DstIP: net.IP{192, 0, 2, 2}}
}

func ipv4(proto layers.IPProtocol, payload string) string { return wrap(ipv4Header(proto), payload) }

func ipv6(next layers.IPProtocol, payload string) string {
	return wrap(&layers.IPv6{Version: 6, NextHeader: next, SrcIP: net.ParseIP("2001:db8::1"), DstIP: net.ParseIP("2001:db8::2")}, payload)
}

func udp(port layers.UDPPort, payload string) string {
	return wrap(&layers.UDP{SrcPort: 50000, DstPort: port}, payload)
}

func tcp(sequence uint32, payload string) string {
	return ipv4(protoTCP, wrap(&layers.TCP{SrcPort: 50000, DstPort: 2944, Seq: sequence, SYN: payload == ""}, payload))
}

func sctp(port layers.SCTPPort, chunks string) string {
	return wrap(&layers.SCTP{SrcPort: 50000, DstPort: port, VerificationTag: 77}, chunks)
}

func sctpIn4(chunks string) string { return ipv4(protoSCTP, sctp(50001, chunks)) }

func chunk(kind, flags byte, payload string, words ...uint32) string {
	b := binary.BigEndian.AppendUint16([]byte{kind, flags}, uint16(4+4*len(words)+len(payload)))
	for _, word := range words {
		b = binary.BigEndian.AppendUint32(b, word)
	}
	return string(b) + payload + "\x00\x00\x00"[:-len(payload)&3]
}

const ppidNGAP = 60

func data(tsn uint32, flags byte, payload string) string {
	return chunk(chunkData, flags, payload, tsn, 0, ppidNGAP)
}
