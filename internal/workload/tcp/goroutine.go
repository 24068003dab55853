package tcp

import (
	"context"
	"net"
	"sync"
	"time"
)

// serveGoroutines is the server that the net package suggests: a goroutine and
// a buffer for each connection.
func (p *process) serveGoroutines(ctx context.Context, l net.Listener) {
	defer context.AfterFunc(ctx, func() { l.Close() })()
	var (
		mu       sync.Mutex
		open     = map[*net.TCPConn]bool{}
		handlers sync.WaitGroup
	)
	for ctx.Err() == nil {
		conn := p.accept(l)
		if conn == nil {
			select {
			case <-ctx.Done():
			case <-time.After(acceptPause):
			}
			continue
		}

		p.opened()
		mu.Lock()
		open[conn] = true
		mu.Unlock()
		handlers.Go(func() {
			p.add(p.serveConn(conn))
			p.closed()
			conn.Close()
			mu.Lock()
			delete(open, conn)
			mu.Unlock()
		})
	}

	mu.Lock()
	for conn := range open {
		conn.Close()
	}
	mu.Unlock()
	handlers.Wait()
}

// accept returns the next connection. It returns nil if there is no descriptor for one, or the listener is closed.
func (p *process) accept(l net.Listener) *net.TCPConn {
	if !p.canAccept() {
		return nil
	}
	accepted, err := l.Accept()
	if err != nil {
		return nil
	}
	conn := accepted.(*net.TCPConn)
	// These fail only on a connection that is lost, which the first read will find.
	_ = conn.SetNoDelay(p.NoDelay)
	_ = conn.SetKeepAlive(false)
	return conn
}

// serveConn answers a client until it closes the connection or fails.
func (p *process) serveConn(conn *net.TCPConn) (t traffic) {
	// The buffer starts small, and grows only for a client that fills it.
	const firstBuffer = 2 << 10
	buf := make([]byte, min(firstBuffer, p.readSize))
	partial := 0
	for {
		n, err := conn.Read(buf)
		if err != nil {
			return t
		}
		t.received += int64(n)
		var out []byte
		out, partial = p.answer(buf[:n], partial)
		if len(out) > 0 {
			sent, err := conn.Write(out)
			t.sent += int64(sent)
			if err != nil {
				return t
			}
		}
		if n == len(buf) && n < p.readSize {
			buf = make([]byte, min(4*n, p.readSize))
		}
	}
}
