package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/dynamic"
)

const batchType = "Batch"

// batches makes the messages of testdata/Batches.asn.
type batches struct {
	typ  *dynamic.Type
	rule asn1.Rule
}

func newBatches(path string, rule asn1.Rule) (batches, error) {
	spec, err := dynamic.Load(path)
	if err != nil {
		return batches{}, err
	}
	t, err := spec.Type(batchType)
	return batches{t, rule}, err
}

func (b batches) of(records int) (message, error) {
	list := make([]string, records)
	for i := range list {
		usage := fmt.Sprintf(`"kind":1,"usage":{"seconds":%d},"roaming":true`, 100+i%10)
		if i%2 == 1 {
			usage = fmt.Sprintf(`"kind":2,"usage":{"up":%d,"down":%d},"network":"internet.example"`, 1000+i%100, 1_000_000+i)
		}
		list[i] = fmt.Sprintf(`{"subscriber":"%016x","started":%d,"outcome":"completed","cells":["%07[1]x0","12345670"],%[3]s}`,
			i, 1_700_000_000+i, usage)
	}
	v, err := b.typ.ParseJSON([]byte(`{"kind":1,"content":[` + strings.Join(list, ",") + `]}`))
	if err != nil {
		return message{}, err
	}
	octets, err := b.typ.Append(b.rule, nil, v)
	return message{fmt.Sprint(records, " records"), "Batches", batchType, octets, octets}, err
}

// specification returns one with so many procedures.
func specification(procedures int) ([]byte, error) {
	const name, firstID, idsEach = "Procedures.tmpl", 3, 3
	t, err := template.New(name).
		Funcs(template.FuncMap{"id": func(procedure, nth int) int { return firstID + idsEach*procedure + nth }}).
		ParseFiles(inBench("testdata", name))
	if err != nil {
		return nil, err
	}
	numbers := make([]int, procedures)
	for i := range numbers {
		numbers[i] = i
	}
	var text bytes.Buffer
	err = t.Execute(&text, numbers)
	return text.Bytes(), err
}

// capture returns a pcap file of so many batches. Every twentieth is long enough to come in fragments.
func capture(b batches, messages int) ([]byte, error) {
	const unknownPort = 50001
	short, err1 := b.of(3)
	long, err2 := b.of(60)
	if err := errors.Join(err1, err2); err != nil {
		return nil, err
	}
	return sctpCapture(unknownPort, messages, func(i int) []byte {
		if i%20 == 19 {
			return long.octets
		}
		return short.octets
	})
}

// sctpCapture returns a pcap file of so many messages to a port. There is
// a new association for each hundred, and a message's fragments come last first.
func sctpCapture(port layers.SCTPPort, messages int, message func(i int) []byte) ([]byte, error) {
	var file bytes.Buffer
	w := sctpWriter{Writer: pcapgo.NewWriter(&file), port: port}
	if err := w.WriteFileHeader(1<<16, layers.LinkTypeRaw); err != nil {
		return nil, err
	}
	// So many associations take turns, and after so many messages each others replace them.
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
		packet := gopacket.NewSerializeBuffer()
		err := gopacket.SerializeLayers(packet, gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true},
			&layers.IPv4{
				Version: 4, TTL: 64, Protocol: layers.IPProtocolSCTP,
				SrcIP: binary.BigEndian.AppendUint32(nil, 10<<24|association), DstIP: net.IP{192, 0, 2, 1},
			},
			&layers.SCTP{SrcPort: 50000, DstPort: w.port, VerificationTag: association},
			dataChunk(w.chunks+uint32(i), i == 0, i == len(fragments)-1, fragment))
		if err != nil {
			return err
		}
		size := len(packet.Bytes())
		info := gopacket.CaptureInfo{Timestamp: time.UnixMilli(int64(w.chunks)), CaptureLength: size, Length: size}
		if err := w.WritePacket(info, packet.Bytes()); err != nil {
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
