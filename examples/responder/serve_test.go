//go:build ngap

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/busyhour/busyhour/examples/ngap"
	"github.com/busyhour/busyhour/internal/sctptest"
	"github.com/busyhour/busyhour/sctp"
)

func TestServeSCTP(t *testing.T) {
	sctptest.Need(t)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, out := io.Pipe()
	go func() { out.CloseWithError(serve(ctx, "127.0.0.1:0", out)) }()
	var address string
	_, err := fmt.Fscanf(output, "listening on %s\n", &address)
	check(err)

	conn, err := sctp.Dial(ctx, address)
	check(err)
	defer conn.Close()
	check(conn.SetDeadline(time.Now().Add(time.Minute)))
	ignored := sctp.Message{Data: []byte{0, 250, 0x40, 1, 0}, Protocol: protocolNGAP}
	_, err = conn.WriteBatch([]sctp.Message{ignored, {Data: encode(t, request), Protocol: protocolNGAP}})
	check(err)
	answer, err := conn.ReadMessage()
	check(err)
	var pdu ngap.NGAPPDU
	check(pdu.UnmarshalAPER(answer.Data))
	if _, ok := pdu.GetSuccessfulOutcome().GetValue().(*ngap.NGSetupResponse); !ok || answer.Stream != 0 || answer.Protocol != 60 {
		t.Errorf("got %+v, want an NG Setup Response", answer)
	}

	stop()
	if _, err := conn.ReadMessage(); !errors.Is(err, io.EOF) {
		t.Errorf("stopping gave the peer %v, want a graceful shutdown", err)
	}
	_, err = io.ReadAll(output) // has serve's result
	check(err)
}
