// Command gnet is an echo server on github.com/panjf2000/gnet, written as its
// documentation shows, for suite.yaml to measure beside our own engines.
package main

import (
	"flag"
	"fmt"
	"log"

	"github.com/panjf2000/gnet/v2"
)

type echo struct {
	gnet.BuiltinEventEngine
	addr string
}

func (e *echo) OnBoot(gnet.Engine) gnet.Action {
	fmt.Println("listening on", e.addr)
	return gnet.None
}

func (*echo) OnTraffic(c gnet.Conn) gnet.Action {
	in, err := c.Next(-1)
	if err == nil {
		_, err = c.Write(in)
	}
	if err != nil {
		return gnet.Close
	}
	return gnet.None
}

func main() {
	addr := flag.String("listen", "127.0.0.1:7007", "the address to listen on")
	edge := flag.Bool("edge", false, "use edge-triggered I/O")
	flag.Parse()
	log.Fatal(gnet.Run(&echo{addr: *addr}, "tcp://"+*addr,
		gnet.WithMulticore(true), gnet.WithTCPNoDelay(gnet.TCPNoDelay), gnet.WithEdgeTriggeredIO(*edge)))
}
