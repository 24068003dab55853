package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/busyhour/busyhour/internal/input"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/rrc"
)

// attach names our own RRC module. It is the only specification here that asn1c 0.9.28 is given.
const attach = "attach"

// attachMessages has one UE attach to an eNodeB on loopback, and returns what they sent.
func attachMessages(protocol) (messages []message, _ error) {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "attach.pcap")
	if err := captureAttach(path); err != nil {
		return nil, err
	}
	capture, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for m, err := range input.Messages(bytes.NewReader(capture), path, input.Options{}) {
		if err != nil {
			return nil, err
		}
		octets := bytes.Clone(m.Bytes)
		messages = append(messages, message{
			id: fmt.Sprintf("attach-%02d", m.Packet.Frame), typeName: m.Packet.Protocol.Type, octets: octets, canonical: octets,
		})
	}
	return messages, nil
}

// captureAttach runs one attach, and saves its messages in a pcap file.
func captureAttach(path string) error {
	const timeout = time.Minute
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	var serving sync.WaitGroup
	defer serving.Wait()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	serving.Go(func() { rrc.NewCell(rrc.CellConfig{MaxUEs: 1, Guard: timeout}).Serve(ctx, listener) })

	storm := rrc.Storm{Addr: listener.Addr().String(), UEs: 1, Conns: 1, Timeout: timeout, Pcap: path}
	record, err := storm.Run(ctx)
	if err == nil && record.Status == measure.Failed {
		return errors.New(record.Reason)
	}
	return err
}
