// Gateway is an H.248 media gateway that serves text over UDP to any controller,
// until it is interrupted. It keeps contexts, and carries no media.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/busyhour/busyhour/examples/internal/mg"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/endpoint"
	"github.com/busyhour/busyhour/megaco/text"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:0", "the UDP `address` to serve; port 0 is any free one")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() > 0 {
		log.Fatalf("unexpected %q; give the address with -listen", flag.Arg(0))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := serve(ctx, *listen, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, address string, out io.Writer) error {
	gateway, err := endpoint.New(endpoint.Config{
		MID:      megaco.Address{Domain: "mg.example.net"},
		Handler:  mg.New().Handle,
		Encoding: endpoint.Text(text.Compact),
	})
	if err != nil {
		return err
	}
	defer gateway.Close()
	local, err := gateway.Listen("udp", address)
	if err != nil {
		return err
	}
	fmt.Fprintln(out, "listening on", local)
	<-ctx.Done()
	return nil
}
