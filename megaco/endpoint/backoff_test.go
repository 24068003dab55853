package endpoint

import (
	"bytes"
	"sync"
	"testing"
	"time"
)

// slowPeer answers each request after a time, one after another, and a repeat costs it as much.
func slowPeer(n *network, serviceTime time.Duration) *port {
	p := n.open()
	n.t.Cleanup(func() { p.Close() })
	go func() {
		buffer := make([]byte, 1<<16)
		for {
			size, from, err := p.ReadFromUDPAddrPort(buffer)
			if err != nil {
				return
			}
			select {
			case <-time.After(serviceTime):
			case <-p.closed:
				return
			}
			if request := buffer[:size]; bytes.Contains(request, []byte("T=")) {
				_, _ = p.WriteToUDPAddrPort(bytes.Replace(request, []byte("T="), []byte("P="), 1), from)
			}
		}
	}()
	return p
}

// A repeated call gives no sample of the round trip, so the first wait must grow without one.
func TestASlowPeerIsNotAskedTwiceForEver(t *testing.T) {
	for _, c := range []struct {
		callers     int
		serviceTime time.Duration
	}{{1, 300 * time.Millisecond}, {100, 10 * time.Millisecond}} {
		simulate(t, func(t *testing.T, n *network) {
			mgc := n.node("mgc", Config{})
			peer := mgc.peer(slowPeer(n, c.serviceTime))
			var wg sync.WaitGroup
			for range c.callers {
				wg.Go(func() {
					for range 40 {
						<-start(peer, "C=1{A=a}")
					}
				})
			}
			wg.Wait()
			if stats := mgc.Stats(); stats.Timeouts != 0 || stats.Retransmissions > stats.Calls/2 {
				t.Errorf("with %d callers: %+v", c.callers, stats)
			}
		})
	}
}
