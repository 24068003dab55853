// Package pcap writes the capture files of loads.
//
// Importing gopacket for this would add megabytes of globals, which every
// collection scans, to the very program that is measured.
package pcap

import (
	"bufio"
	"encoding/binary"
	"errors"
	"os"
	"time"
)

// A LinkType says what a file's packets begin with.
type LinkType uint32

// The link types.
const (
	RawIP       LinkType = 101
	ExportedPDU LinkType = 252 // Wireshark's: tags that name a dissector, and then a message
)

// A File is a capture that is being written. It is not safe for concurrent use.
type File struct {
	file   *os.File
	buffer *bufio.Writer // keeps its first error for Close
}

// Create begins a file.
func Create(path string, linkType LinkType) (*File, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file, buffer: bufio.NewWriterSize(file, 64<<10)}
	const (
		magicNanoseconds = 0xa1b23c4d
		version          = 4<<16 | 2 // 2.4, as two little-endian halves
		snapLength       = 1 << 17
	)
	f.writeWords(magicNanoseconds, version, 0, 0, snapLength, uint32(linkType))
	return f, nil
}

// Add writes a packet, with the present time.
func (f *File) Add(packet []byte) {
	now := time.Now()
	length := uint32(len(packet))
	f.writeWords(uint32(now.Unix()), uint32(now.Nanosecond()), length, length)
	_, _ = f.buffer.Write(packet)
}

func (f *File) writeWords(words ...uint32) {
	b := f.buffer.AvailableBuffer()
	for _, word := range words {
		b = binary.LittleEndian.AppendUint32(b, word)
	}
	_, _ = f.buffer.Write(b)
}

// Close completes the file, and returns the first error in writing it.
func (f *File) Close() error {
	return errors.Join(f.buffer.Flush(), f.file.Close())
}
