//go:build ngap

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"sync"

	"github.com/busyhour/busyhour/sctp"
)

const protocolNGAP = 60 // TS 38.412, clause 7

// serve answers every gNB that connects, until the context ends.
func serve(ctx context.Context, address string, out io.Writer) error {
	listener, err := sctp.Listen(address)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "listening on", listener.Addr())

	var associations sync.WaitGroup
	defer associations.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { listener.Close() })

	for {
		conn, err := listener.Accept()
		if err != nil && ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
		associations.Go(func() {
			defer conn.Close()
			stop := context.AfterFunc(ctx, func() { conn.Close() })
			defer stop()
			if err := converse(conn); err != nil && ctx.Err() == nil {
				log.Print(err)
			}
		})
	}
}

// converse answers each message on the stream that it came on, until the association ends.
func converse(conn *sctp.Conn) error {
	for {
		request, err := conn.ReadMessage()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, sctp.ErrRestarted), errors.Is(err, sctp.ErrTooLarge):
			log.Print(err) // the association is still up
			continue
		case err != nil:
			return err
		}

		answer, err := respond(request.Data)
		if err != nil {
			return err
		}
		if answer == nil {
			continue
		}
		// The peer may send on more streams than it lets us use.
		stream := uint16(int(request.Stream) % conn.Streams())
		if err := conn.WriteMessage(sctp.Message{Data: answer, Stream: stream, Protocol: protocolNGAP}); err != nil {
			return err
		}
	}
}
