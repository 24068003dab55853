// Call plays both ends of H.248 over UDP on loopback: a gateway registers, and
// its controller connects a line to an RTP stream and releases it again.
package main

import (
	"context"
	"errors"
	"log"
	"net"
	"os"
	"strings"

	"github.com/busyhour/busyhour/examples/internal/mg"
	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/endpoint"
	"github.com/busyhour/busyhour/megaco/text"
)

// out is written by both ends at once.
var out = log.New(os.Stdout, "", 0)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	registered := make(chan *endpoint.Peer, 1)
	controller, err := newEndpoint("mgc.example.net", func(_ context.Context, from *endpoint.Peer, _ *megaco.Request) ([]megaco.Action, error) {
		registered <- from // this gateway asks for nothing else
		return []megaco.Action{{Commands: []megaco.Command{mg.Command(megaco.ServiceChange, megaco.Root)}}}, nil
	})
	if err != nil {
		return err
	}
	defer controller.Close()
	address, err := controller.Listen("udp", "127.0.0.1:0")
	if err != nil {
		return err
	}

	gateway, err := newEndpoint("mg.example.net", mg.New().Handle)
	if err != nil {
		return err
	}
	defer gateway.Close()
	itsController, err := gateway.Dial(ctx, "udp", address.String())
	if err != nil {
		return err
	}
	_, err = itsController.Register(ctx, megaco.Services{Method: megaco.Restart, Reason: "901 Cold Boot"})
	if err != nil {
		return err
	}
	return connectAndRelease(ctx, <-registered)
}

// newEndpoint returns an endpoint that prints each message that it sends.
func newEndpoint(name string, handler endpoint.Handler) (*endpoint.Endpoint, error) {
	return endpoint.New(endpoint.Config{
		MID:      megaco.Address{Domain: name},
		Handler:  handler,
		Encoding: endpoint.Text(text.Compact),
		FirstID:  1, // easier to read than the random default
		Trace: func(sent bool, _ net.Addr, message []byte) {
			if sent {
				out.Print(strings.Join(strings.Fields(string(message)), " "))
			}
		},
	})
}

// connectAndRelease is the controller's side of a call.
func connectAndRelease(ctx context.Context, gateway *endpoint.Peer) error {
	// "$" leaves the context, the termination, the address and the port to the gateway.
	offer := text.ParseSDP("v=0\nc=IN IP4 $\nm=audio $ RTP/AVP 8")
	reply, err := gateway.Call(ctx, megaco.Action{Context: megaco.ChooseContext, Commands: []megaco.Command{
		mg.Command(megaco.Add, "line/4", &megaco.Signals{Signals: []megaco.Signal{{Name: "cg/rt"}}}),
		mg.Command(megaco.Add, "rtp/$", &megaco.Media{Streams: []megaco.Stream{{Local: offer}}}),
	}})
	if err != nil {
		return err
	}
	added := reply.Actions[0]
	rtp := added.Commands[1]
	answer := megaco.Find[*megaco.Media](rtp.Descriptors).Streams[0].Local.Sessions[0]
	out.Printf("-- %s in context %v receives %q at %q", rtp.Terminations[0], added.Context, answer.Get("m"), answer.Get("c"))

	release := megaco.Action{Context: added.Context, Commands: []megaco.Command{mg.Command(megaco.Subtract, megaco.AllTerminations)}}
	if _, err := gateway.Call(ctx, release); err != nil {
		return err
	}
	// The context went with its last termination, so the gateway refuses a second release.
	_, err = gateway.Call(ctx, release)
	if refusal, ok := errors.AsType[*megaco.Error](err); ok {
		out.Print("-- refused with code ", refusal.Code)
		return nil
	}
	return err
}
