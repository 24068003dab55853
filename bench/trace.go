package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/asn1/dynamic"
	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/input"
)

// How many messages the captures have, before -scale.
const (
	tracedMessages  = 200_000
	crowdedMessages = 1_000_000
)

// tracing measures the command trace against tshark, and its memory when no UE ever leaves.
type tracing struct {
	protocol
	program      string
	busy, crowd  tracedCapture
	tsharkAbsent missing
}

type tracedCapture struct {
	file     string
	messages int
}

// The frames of the corpus's capture in which one UE registers, gets a session, and is released.
var (
	callCapture = filepath.Join(corpus.Root(), "field", "captures", "ngap-rejects.pcapng")
	callFrames  = []int{53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 65, 66, 68, 69, 70}
)

func buildTracing() (*tracing, error) {
	t := &tracing{
		protocol: protocolNamed("ngap"),
		busy:     tracedCapture{inGenerated("calls.pcap"), sizes(tracedMessages)[0]},
		crowd:    tracedCapture{inGenerated("crowd.pcap"), sizes(crowdedMessages)[0]},
	}
	var err error
	t.program, err = buildCommand(inBench())
	if err != nil {
		return nil, err
	}
	_, err = versionOf("install tshark", "tshark", "--version")
	if err != nil && !errors.As(err, &t.tsharkAbsent) {
		return nil, err
	}
	c, err := readCall(t.folder())
	if err != nil {
		return nil, err
	}
	if err := c.write(t.busy, len(c.steps)); err != nil {
		return nil, err
	}
	return t, c.write(t.crowd, 1)
}

// A call is the messages of one real UE, from which those of any other are made.
type call struct {
	pdu   *dynamic.Type
	steps []callStep
}

type callStep struct {
	value    *dynamic.Value
	isUplink bool
	idPaths  []string
}

const ngapPort = 38412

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
	// Not in memory: a child's peak starts at that of the process that starts it.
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
		ip := &layers.IPv4{Version: 4, TTL: 64, Protocol: layers.IPProtocolSCTP, SrcIP: net.IP{10, 0, 0, byte(1 + gNB)}, DstIP: net.IP{192, 0, 2, 1}}
		sctp := &layers.SCTP{SrcPort: 50000, DstPort: ngapPort, VerificationTag: uint32(1<<20 + gNB)}
		tsn := &sent[gNB][0]
		if !step.isUplink {
			ip.SrcIP, ip.DstIP = ip.DstIP, ip.SrcIP
			sctp.SrcPort, sctp.DstPort, sctp.VerificationTag = sctp.DstPort, sctp.SrcPort, uint32(2<<20+gNB)
			tsn = &sent[gNB][1]
		}
		*tsn++
		chunk := dataChunk(*tsn, true, true, octets)
		binary.BigEndian.PutUint32(chunk[protocolOffset:], ngapProtocol)
		packet := gopacket.NewSerializeBuffer()
		err = gopacket.SerializeLayers(packet, gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}, ip, sctp, chunk)
		if err != nil {
			return err
		}
		size := len(packet.Bytes())
		if err := w.WritePacket(gopacket.CaptureInfo{Timestamp: time.UnixMicro(int64(20 * i)), CaptureLength: size, Length: size}, packet.Bytes()); err != nil {
			return err
		}
	}
	return errors.Join(buffered.Flush(), file.Close())
}

// tsharkCommand asks for what a line of trace says. It does not follow UEs or name anything, which is less work.
func tsharkCommand(file string) []string {
	command := []string{"tshark", "-n", "-o", "nas-5gs.null_decipher:TRUE", "-r", file, "-T", "fields"}
	for _, field := range []string{
		"frame.number", "frame.time_epoch", "ip.src", "ip.dst", "ngap.procedureCode", "ngap.RAN_UE_NGAP_ID", "ngap.AMF_UE_NGAP_ID",
		"ngap.Cause", "nas_5gs.mm.suci.msin", "nas_5gs.mm.message_type", "nas_5gs.sm.message_type", "nas_5gs.mm.5gmm_cause",
	} {
		command = append(command, "-e", field)
	}
	return command
}

func (t *tracing) command(file string, flags ...string) []string {
	return append([]string{t.program, "trace", "--spec", t.folder(), file}, flags...)
}

// A traceRun is a row of the table.
type traceRun struct {
	title   string
	command []string
	lines   int // that it must print, or 0 for any
	times   series
	memory  int64
}

func (t *tracing) measure(r *report) error {
	busy, crowd := t.busy, t.crowd
	runs := []*traceRun{
		{title: "`trace`", command: t.command(busy.file), lines: busy.messages},
		{title: "`trace --json`", command: t.command(busy.file, "--json"), lines: busy.messages},
		{title: "`trace --procedures`", command: t.command(busy.file, "--procedures")},
	}
	tshark := &traceRun{title: "`tshark -T fields`", command: tsharkCommand(busy.file), lines: busy.messages}
	if t.tsharkAbsent == "" {
		runs = append(runs, tshark)
	}
	for range cmp.Or(*rounds, 3) {
		for _, run := range runs {
			if err := run.once(); err != nil {
				return err
			}
		}
	}
	speed := &table{
		title:  "Tracing",
		lead:   fmt.Sprintf("%d NGAP messages of UEs that register, get a session and are released, on one core. The time includes starting, and reading the specification.", busy.messages),
		header: []string{"Command", "Time", "Peak memory", "Speed-up"},
	}
	for _, run := range runs {
		row := run.cells()
		if run != tshark && t.tsharkAbsent == "" {
			row[3] = fmt.Sprintf("**%.0f×**", tshark.times.median().nanoseconds/run.times.median().nanoseconds)
		}
		speed.rows = append(speed.rows, row)
	}
	if t.tsharkAbsent != "" {
		speed.notes = append(speed.notes, skippedNote(t.title, "tshark", t.tsharkAbsent))
	}

	memory := &table{
		title:  "Tracing a crowd",
		lead:   fmt.Sprintf("%d Registration requests, each of a new UE that is never answered or released.", crowd.messages),
		header: speed.header[:3],
	}
	results := inGenerated("trace-results")
	for _, run := range []*traceRun{
		{title: "`trace`", command: t.command(crowd.file), lines: crowd.messages},
		{title: "`trace --out`", command: t.command(crowd.file, "--out", results)},
	} {
		if err := run.once(); err != nil {
			return err
		}
		memory.rows = append(memory.rows, run.cells()[:3])
	}
	r.tables = append(r.tables, speed, memory)
	return os.RemoveAll(results)
}

func (run *traceRun) cells() []string {
	memory := ""
	if run.memory > 0 {
		memory = size(float64(run.memory))
	}
	return []string{run.title, duration(run.times.median().nanoseconds), memory, ""}
}

// once runs the command with its output to a file, which it checks after the clock has stopped.
func (run *traceRun) once() error {
	out, err := os.Create(inGenerated("trace.txt"))
	if err != nil {
		return err
	}
	defer os.Remove(out.Name())
	defer out.Close()

	var complaints bytes.Buffer
	cmd := exec.Command(run.command[0], run.command[1:]...)
	cmd.Stdout, cmd.Stderr = out, &complaints
	began := time.Now()
	if err := startOnOneCore(cmd); err != nil {
		return err
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("%s: %w\n%.2000s", run.title, err, complaints.Bytes())
	}
	run.times.samples = append(run.times.samples, sample{nanoseconds: float64(time.Since(began))})
	run.memory = max(run.memory, peakMemory(cmd.ProcessState))

	var lines lineCounter
	if _, err := io.Copy(&lines, io.NewSectionReader(out, 0, 1<<62)); err != nil {
		return err
	}
	if run.lines > 0 && int(lines) != run.lines {
		return fmt.Errorf("%s printed %d lines for %d messages", run.title, lines, run.lines)
	}
	return nil
}
