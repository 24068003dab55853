package endpoint_test

import (
	"context"
	"fmt"
	"log"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/endpoint"
)

// A controller has a gateway put a line in a new context.
func Example() {
	gateway, err := endpoint.New(endpoint.Config{
		MID: megaco.Address{Domain: "mg.example.net"},
		Handler: func(_ context.Context, from *endpoint.Peer, request *megaco.Request) ([]megaco.Action, error) {
			command := request.Actions[0].Commands[0]
			if command.Verb != megaco.Add {
				return nil, &megaco.Error{Code: 501, Text: "Not implemented"}
			}
			fmt.Println(from.MID(), "adds", command.Terminations[0])
			added := megaco.Command{Verb: megaco.Add, Terminations: command.Terminations}
			return []megaco.Action{{Context: 1, Commands: []megaco.Command{added}}}, nil
		},
	})
	if err != nil {
		log.Panic(err)
	}
	defer gateway.Close()
	address, err := gateway.Listen("udp", "127.0.0.1:0")
	if err != nil {
		log.Panic(err)
	}

	controller, err := endpoint.New(endpoint.Config{MID: megaco.Address{Domain: "mgc.example.net"}})
	if err != nil {
		log.Panic(err)
	}
	defer controller.Close()
	ctx := context.Background()
	peer, err := controller.Dial(ctx, "udp", address.String())
	if err != nil {
		log.Panic(err)
	}
	reply, err := peer.Call(ctx, megaco.Action{
		Context:  megaco.ChooseContext,
		Commands: []megaco.Command{{Verb: megaco.Add, Terminations: []megaco.TerminationID{"line/4"}}},
	})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("it is in context", reply.Actions[0].Context)
	// Output:
	// <mgc.example.net> adds line/4
	// it is in context 1
}
