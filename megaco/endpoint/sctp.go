package endpoint

import (
	"context"
	"errors"
	"net"

	"github.com/busyhour/busyhour/sctp"
)

// payloadProtocol is the payload protocol identifier of H.248 in SCTP.
const payloadProtocol = 7

// sctpConfig limits messages to about the size that the other transports can carry.
var sctpConfig = sctp.Config{MaxMessageSize: 1 << 16}

// An sctpConn is a messageConn over SCTP. It sends on stream 0. It receives on any stream, with any
// payload protocol.
type sctpConn struct {
	*sctp.Conn
	endpoint *Endpoint
}

// readMessages implements messageConn. A restart of the association, or a message that is too large,
// loses messages but does not end the connection.
func (c sctpConn) readMessages(receive func([]byte)) error {
	batch := make([]sctp.Message, 1)
	for {
		_, err := c.ReadBatch(batch) // unlike ReadMessage, this reuses the buffer
		switch {
		case err == nil:
			receive(batch[0].Data)
		case errors.Is(err, sctp.ErrRestarted), errors.Is(err, sctp.ErrTooLarge):
			c.endpoint.config.Logger.Debug("megaco: messages were lost", "peer", c.RemoteAddr(), "error", err)
		default:
			return err
		}
	}
}

// writeMessages implements messageConn, with one batch for all the messages.
func (c sctpConn) writeMessages(messages [][]byte) error {
	batch := make([]sctp.Message, len(messages))
	for i, message := range messages {
		batch[i] = sctp.Message{Data: message, Protocol: payloadProtocol}
	}
	_, err := c.WriteBatch(batch)
	return err
}

func (e *Endpoint) listenSCTP(address string) (net.Addr, error) {
	listener, err := sctpConfig.Listen(address)
	if err != nil {
		return nil, err
	}
	err = e.serveListener(listener, func() (messageConn, error) {
		conn, err := listener.Accept()
		return sctpConn{conn, e}, err
	})
	if err != nil {
		return nil, err
	}
	return listener.Addr(), nil
}

func (e *Endpoint) dialSCTP(ctx context.Context, address string) (route, error) {
	conn, err := sctpConfig.Dial(ctx, address)
	if err != nil {
		return route{}, err
	}
	return e.serveStream(sctpConn{conn, e}, false)
}
