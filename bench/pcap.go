package main

import (
	"bytes"
	"encoding/binary"
	"net"
	"slices"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

// sctpCapture returns a pcap file with the given number of messages to a port. Each
// association carries a hundred of them. The fragments of a message come in reverse order.
func sctpCapture(port layers.SCTPPort, messages int, message func(i int) []byte) ([]byte, error) {
	var file bytes.Buffer
	w := sctpWriter{Writer: pcapgo.NewWriter(&file), port: port}
	if err := w.WriteFileHeader(1<<16, layers.LinkTypeRaw); err != nil {
		return nil, err
	}
	// 64 associations take turns. After 100 messages each, new ones replace them.
	const atOnce, each = 64, 100
	for i := range messages {
		association := 1 + i%atOnce + i/(atOnce*each)*atOnce
		if err := w.send(uint32(association), message(i)); err != nil {
			return nil, err
		}
	}
	return file.Bytes(), nil
}

type sctpWriter struct {
	*pcapgo.Writer
	port   layers.SCTPPort
	chunks uint32
}

func (w *sctpWriter) send(association uint32, octets []byte) error {
	const fragmentSize = 1200
	fragments := slices.Collect(slices.Chunk(octets, fragmentSize))
	for i, fragment := range slices.Backward(fragments) {
		ip := &layers.IPv4{
			Version: 4, TTL: 64, Protocol: layers.IPProtocolSCTP,
			SrcIP: binary.BigEndian.AppendUint32(nil, 10<<24|association), DstIP: net.IP{192, 0, 2, 1},
		}
		sctp := &layers.SCTP{SrcPort: 50000, DstPort: w.port, VerificationTag: association}
		chunk := dataChunk(w.chunks+uint32(i), i == 0, i == len(fragments)-1, fragment)
		if err := writePacket(w.Writer, time.UnixMilli(int64(w.chunks)), ip, sctp, chunk); err != nil {
			return err
		}
	}
	w.chunks += uint32(len(fragments))
	return nil
}

// dataChunk returns a DATA chunk of RFC 9260 3.3.1, on stream 0 and of no stated protocol.
func dataChunk(tsn uint32, first, last bool, data []byte) gopacket.Payload {
	const headerSize, flagEnd, flagBegin = 16, 1, 2
	chunk := make([]byte, (headerSize+len(data)+3)&^3)
	if first {
		chunk[1] |= flagBegin
	}
	if last {
		chunk[1] |= flagEnd
	}
	binary.BigEndian.PutUint16(chunk[2:], uint16(headerSize+len(data)))
	binary.BigEndian.PutUint32(chunk[4:], tsn)
	copy(chunk[headerSize:], data)
	return chunk
}

// writePacket writes a packet of the given layers, with their lengths and checksums filled in.
func writePacket(w *pcapgo.Writer, at time.Time, parts ...gopacket.SerializableLayer) error {
	packet := gopacket.NewSerializeBuffer()
	options := gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}
	if err := gopacket.SerializeLayers(packet, options, parts...); err != nil {
		return err
	}
	size := len(packet.Bytes())
	return w.WritePacket(gopacket.CaptureInfo{Timestamp: at, CaptureLength: size, Length: size}, packet.Bytes())
}
