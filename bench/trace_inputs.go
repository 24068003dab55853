package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/dynamic"
	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/input"
)

// The frames of the corpus's capture in which one UE registers, gets a session, and is released.
var (
	callCapture = filepath.Join(corpus.Root(), "field", "captures", "ngap-rejects.pcapng")
	callFrames  = []int{53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 65, 66, 68, 69, 70}
)

// A call is the messages of one real UE, from which those of any other are made.
type call struct {
	pdu   *dynamic.Type
	steps []callStep
}

// A callStep is one message of the call.
type callStep struct {
	value    *dynamic.Value
	isUplink bool
	idPaths  []string // where the UE's ids are in the message
}

const ngapPort = 38412

// readCall takes the call from the corpus's capture.
func readCall(specs string) (*call, error) {
	spec, err := dynamic.Load(specs)
	if err != nil {
		return nil, err
	}
	c := new(call)
	c.pdu, err = spec.Type("NGAP-PDU")
	if err != nil {
		return nil, err
	}
	file, err := os.Open(callCapture)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for m, err := range input.Messages(file, callCapture, input.Options{}) {
		if err != nil {
			return nil, err
		}
		if m.Packet.Frame != callFrames[len(c.steps)] {
			continue
		}
		step := callStep{isUplink: m.Packet.Dst.Port() == ngapPort}
		step.value, err = c.pdu.Decode(asn1.APER, m.Bytes)
		if err != nil {
			return nil, err
		}
		for _, ie := range []string{"10].value", "85].value", "114].value.*.aMF-UE-NGAP-ID", "114].value.*.rAN-UE-NGAP-ID"} {
			if path := "*.value.protocolIEs[id=" + ie; step.value.Get(path) != nil {
				step.idPaths = append(step.idPaths, path)
			}
		}
		c.steps = append(c.steps, step)
		if len(c.steps) == len(callFrames) {
			return c, nil
		}
	}
	return nil, fmt.Errorf("%s lacks frame %d", callCapture, callFrames[len(c.steps)])
}

// message returns a step of the call as another UE's, with ids, an IMSI and a TMSI of its own.
func (c *call) message(step callStep, ue int) ([]byte, error) {
	for _, path := range step.idPaths {
		if err := step.value.Set(path, ue); err != nil {
			return nil, err
		}
	}
	octets, err := c.pdu.Append(asn1.APER, nil, step.value)
	if err != nil {
		return nil, err
	}
	realMSIN, _ := telecom.EncodeTBCD("0000021309") // both are digits
	ownMSIN, _ := telecom.EncodeTBCD(fmt.Sprintf("%010d", ue))
	octets = bytes.ReplaceAll(octets, realMSIN, ownMSIN)

	const gutiHeader, tmsiOffset = "\x77\x00\x0b\xf2", 10 // in a Registration accept
	if i := bytes.Index(octets, []byte(gutiHeader)); i >= 0 {
		binary.BigEndian.PutUint32(octets[i+tmsiOffset:], uint32(ue))
	}
	return octets, nil
}

// write makes a capture in which each UE takes the first steps of the call.
func (c *call) write(capture tracedCapture, steps int) error {
	const atOnce, gNBs = 1000, 64
	const protocolOffset, ngapProtocol = 12, 60
	// Write straight to the file. Our own peak memory would otherwise count in that of the commands that we start.
	file, err := os.Create(capture.file)
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewWriter(file)
	w := pcapgo.NewWriter(buffered)
	if err := w.WriteFileHeader(1<<16, layers.LinkTypeRaw); err != nil {
		return err
	}
	var sent [gNBs][2]uint32 // chunks, in each direction
	for i := range capture.messages {
		ue := i/(atOnce*steps)*atOnce + i%atOnce
		step := c.steps[i/atOnce%steps]
		octets, err := c.message(step, ue)
		if err != nil {
			return err
		}
		gNB := ue % gNBs
		ip := &layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolSCTP}
		ip.SrcIP = net.IP{10, 0, 0, byte(1 + gNB)}
		ip.DstIP = net.IP{192, 0, 2, 1}
		sctp := &layers.SCTP{SrcPort: 50000, DstPort: ngapPort, VerificationTag: uint32(1<<20 + gNB)}
		tsn := &sent[gNB][0]
		if !step.isUplink {
			ip.SrcIP, ip.DstIP = ip.DstIP, ip.SrcIP
			sctp.SrcPort, sctp.DstPort = sctp.DstPort, sctp.SrcPort
			sctp.VerificationTag = uint32(2<<20 + gNB)
			tsn = &sent[gNB][1]
		}
		*tsn++
		chunk := dataChunk(*tsn, true, true, octets)
		binary.BigEndian.PutUint32(chunk[protocolOffset:], ngapProtocol)
		if err := writePacket(w, time.UnixMicro(int64(20*i)), ip, sctp, chunk); err != nil {
			return err
		}
	}
	return errors.Join(buffered.Flush(), file.Close())
}
