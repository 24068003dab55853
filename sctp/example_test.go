package sctp_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/busyhour/busyhour/sctp"
)

func ExampleDial() {
	conn, err := sctp.Dial(context.Background(), "127.0.0.1:38412")
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()

	if err := conn.SetDeadline(time.Now().Add(5 * time.Second)); err != nil {
		log.Print(err)
		return
	}
	if err := conn.WriteMessage(sctp.Message{Data: []byte("hello"), Stream: 0, Protocol: 60}); err != nil {
		log.Print(err)
		return
	}
	answer, err := conn.ReadMessage()
	fmt.Printf("%x %v\n", answer.Data, err)
}

// This server echoes one peer's messages. It makes two system calls for each batch, and soon allocates nothing.
func ExampleConn_ReadBatch() {
	listener, err := sctp.Listen("127.0.0.1/127.0.0.2:38412")
	if err != nil {
		log.Fatal(err)
	}
	conn, err := listener.Accept()
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()

	batch := make([]sctp.Message, 32)
	for {
		n, err := conn.ReadBatch(batch)
		if err == nil {
			_, err = conn.WriteBatch(batch[:n])
		}
		if err != nil {
			log.Print(err)
			return
		}
	}
}
