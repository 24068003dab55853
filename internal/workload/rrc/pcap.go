package rrc

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"sync"
	"time"
)

// Wireshark's "exported PDU" link type, and the tags that go before a message.
const (
	linkTypeExportedPDU = 252

	tagEnd         = 0
	tagDissector   = 12
	tagSourceIPv4  = 20
	tagDestination = 21
)

// Padded with zeros to a multiple of four, as a tag's value must be.
var dissectors = map[channel]string{
	ulCCCH: "lte-rrc.ul.ccch\x00",
	dlCCCH: "lte-rrc.dl.ccch\x00",
	ulDCCH: "lte-rrc.ul.dcch\x00",
	dlDCCH: "lte-rrc.dl.dcch\x00",
}

// A capture writes frames to a pcap file. A nil capture writes nothing.
//
// Importing gopacket for this would add megabytes of globals, which every
// collection scans, to the very program that is measured.
type capture struct {
	mu     sync.Mutex
	file   *os.File
	buffer *bufio.Writer
	packet []byte
	err    error
}

func newCapture(path string) (*capture, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	c := &capture{file: file, buffer: bufio.NewWriterSize(file, 64<<10)}
	const magicNanoseconds, version, snapLength = 0xa1b23c4d, 4<<16 | 2, 1 << 17
	c.write([]uint32{magicNanoseconds, version, 0, 0, snapLength, linkTypeExportedPDU})
	return c, nil
}

func (c *capture) write(data any) {
	c.err = cmp.Or(c.err, binary.Write(c.buffer, binary.LittleEndian, data))
}

// add writes a frame. RRC has no addresses, so it makes some up, to filter by:
// 10.x.y.z from the UE's id, and 192.0.2.1 for the eNodeB.
func (c *capture) add(f frame) {
	if c == nil {
		return
	}
	from, to := 10<<24|f.ue&0xff_ffff, uint32(0xc000_0201)
	if f.channel == dlCCCH || f.channel == dlDCCH {
		from, to = to, from
	}
	name := cmp.Or(dissectors[f.channel], "data")

	c.mu.Lock()
	defer c.mu.Unlock()
	tag := func(b []byte, tag, length int) []byte {
		return binary.BigEndian.AppendUint32(b, uint32(tag<<16|length))
	}
	b := append(tag(c.packet[:0], tagDissector, len(name)), name...)
	b = binary.BigEndian.AppendUint32(tag(b, tagSourceIPv4, 4), from)
	b = binary.BigEndian.AppendUint32(tag(b, tagDestination, 4), to)
	c.packet = append(tag(b, tagEnd, 0), f.uper...)
	now, length := time.Now(), uint32(len(c.packet))
	c.write([]uint32{uint32(now.Unix()), uint32(now.Nanosecond()), length, length})
	c.write(c.packet)
}

func (c *capture) close() error {
	if c == nil {
		return nil
	}
	return errors.Join(cmp.Or(c.err, c.buffer.Flush()), c.file.Close())
}
