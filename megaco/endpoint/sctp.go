package endpoint

import (
	"context"
	"errors"
	"net"

	"github.com/busyhour/busyhour/sctp"
)

// payloadProtocol marks H.248 in SCTP.
const payloadProtocol = 7

// sctpConfig takes no larger message than the other transports carry.
var sctpConfig = sctp.Config{MaxMessageSize: 1 << 16}

// An sctpConn sends on stream 0, and receives on any, whatever the payload protocol.
type sctpConn struct {
	*sctp.Conn
	endpoint *Endpoint
}

func (c sctpConn) readMessages(receive func([]byte)) error {
	batch := make([]sctp.Message, 1)
	for {
		_, err := c.ReadBatch(batch) // which, unlike ReadMessage, uses the buffer again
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
