//go:build linux

package interop

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A cipher is a NAS ciphering algorithm. It is part of a capture's file name, which tells
// checkCapture whether tshark can read the NAS. That is so only for NEA0.
type cipher string

const (
	nea0 cipher = "NEA0"
	nea2 cipher = "NEA2"
)

// capture saves the SCTP packets that cross the loopback interface until the test ends.
// These are the real packets, whereas a load's --pcap has headers that the load made up.
func capture(t *testing.T, c cipher) {
	t.Helper()
	loopback, err := net.InterfaceByName("lo")
	check(t, err)
	fd, err := syscall.Socket(syscall.AF_PACKET, syscall.SOCK_DGRAM|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
	check(t, err)
	// The socket's buffer holds the packets until the end.
	check(t, syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_RCVBUFFORCE, 64<<20))
	// Bind takes the protocol in network byte order.
	ipv4 := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, syscall.ETH_P_IP))
	check(t, syscall.Bind(fd, &syscall.SockaddrLinklayer{Protocol: ipv4, Ifindex: loopback.Index}))

	t.Cleanup(func() {
		defer syscall.Close(fd)
		const (
			magic          = 0xa1b2c3d4
			version        = 4<<16 | 2 // 2.4, as two little-endian halves
			snapLength     = 1 << 17
			linkTypeIPv4   = 228
			protocolOffset = 9 // in the IPv4 header
		)
		file := appendWords(nil, magic, version, 0, 0, snapLength, linkTypeIPv4)
		packet := make([]byte, snapLength)
		for {
			n, err := syscall.Read(fd, packet)
			if errors.Is(err, syscall.EAGAIN) {
				break
			}
			check(t, err)
			if packet[protocolOffset] == syscall.IPPROTO_SCTP {
				file = appendWords(file, uint32(time.Now().Unix()), 0, uint32(n), uint32(n))
				file = append(file, packet[:n]...)
			}
		}
		check(t, os.WriteFile(outFile(t, ".wire."+string(c)+".pcap"), file, 0o644))
	})
}

func appendWords(b []byte, words ...uint32) []byte {
	for _, word := range words {
		b = binary.LittleEndian.AppendUint32(b, word)
	}
	return b
}

// checkCaptures fails if tshark complains about a packet, or finds no NGAP in a capture.
func checkCaptures(dir string) error {
	files, err := filepath.Glob(filepath.Join(dir, "*.pcap"))
	if err != nil {
		return err
	}
	var faults []error
	total := 0
	for _, file := range files {
		packets, err := checkCapture(file)
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", filepath.Base(file), err))
		}
		total += packets
	}
	if testing.Verbose() {
		fmt.Printf("tshark read %d packets of NGAP in %d captures\n", total, len(files))
	}
	return errors.Join(faults...)
}

// checkCapture returns the number of packets that hold NGAP.
func checkCapture(file string) (packets int, err error) {
	isPlain := strings.HasSuffix(file, string(nea0)+".pcap")
	rows, err := output("tshark", "-n", "-r", file, "-o", fmt.Sprintf("nas-5gs.null_decipher:%t", isPlain),
		"-o", "sctp.tsn_analysis:false", // a retransmission is no fault
		"-Y", "ngap || _ws.malformed", "-T", "fields",
		"-e", "frame.number", "-e", "_ws.col.Info", "-e", "_ws.malformed", "-e", "_ws.expert.message")
	if err != nil {
		return 0, err
	}
	var faults []error
	for row := range strings.Lines(rows) {
		packets++
		columns := strings.SplitN(row, "\t", 3)
		if complaint := strings.TrimSpace(columns[2]); complaint != "" {
			faults = append(faults, fmt.Errorf("frame %s, %s: %s", columns[0], columns[1], complaint))
		}
	}
	if packets == 0 {
		return 0, errors.New("there is no NGAP in it")
	}
	return packets, errors.Join(faults...)
}
