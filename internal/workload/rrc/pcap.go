package rrc

import (
	"cmp"
	"encoding/binary"
	"sync"

	"github.com/busyhour/busyhour/internal/workload/pcap"
)

// The tags that go before a message in Wireshark's "exported PDU" link type.
const (
	tagEnd         = 0
	tagDissector   = 12
	tagSourceIPv4  = 20
	tagDestination = 21
)

// dissectors names Wireshark's dissector for each channel. Each name is padded with zeros to a multiple of four
// octets, as a tag's value must be.
var dissectors = map[channel]string{
	ulCCCH: "lte-rrc.ul.ccch\x00",
	dlCCCH: "lte-rrc.dl.ccch\x00",
	ulDCCH: "lte-rrc.ul.dcch\x00",
	dlDCCH: "lte-rrc.dl.dcch\x00",
}

// A capture writes frames to a pcap file. A nil capture writes nothing.
type capture struct {
	mu     sync.Mutex
	file   *pcap.File
	packet []byte
}

func newCapture(path string) (*capture, error) {
	file, err := pcap.Create(path, pcap.ExportedPDU)
	if err != nil {
		return nil, err
	}
	return &capture{file: file}, nil
}

// add writes a frame. RRC has no addresses, so it makes some up, to filter by:
// 10.x.y.z from the UE's id, and 192.0.2.1 for the eNodeB.
func (c *capture) add(f frame) {
	if c == nil {
		return
	}
	from := 10<<24 | f.ue&0xff_ffff
	to := uint32(192<<24 | 2<<8 | 1)
	if f.channel == dlCCCH || f.channel == dlDCCH {
		from, to = to, from
	}
	name := cmp.Or(dissectors[f.channel], "data")

	c.mu.Lock()
	defer c.mu.Unlock()
	b := appendTag(c.packet[:0], tagDissector, len(name))
	b = append(b, name...)
	b = appendTag(b, tagSourceIPv4, 4)
	b = binary.BigEndian.AppendUint32(b, from)
	b = appendTag(b, tagDestination, 4)
	b = binary.BigEndian.AppendUint32(b, to)
	b = appendTag(b, tagEnd, 0)
	b = append(b, f.uper...)
	c.packet = b
	c.file.Add(c.packet)
}

// appendTag appends a tag and the length of its value.
func appendTag(b []byte, tag, length int) []byte {
	return binary.BigEndian.AppendUint32(b, uint32(tag<<16|length))
}

func (c *capture) close() error {
	if c == nil {
		return nil
	}
	return c.file.Close()
}
