package link

import (
	"bytes"
	"errors"
	"io"
	"math"
	"testing"
)

func pair(t *testing.T) (near, far *Link) {
	listener, err := TCP.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	near, err = TCP.Dial(t.Context(), listener.Addr().String(), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(near.Close)
	far, err = listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(far.Close)
	return near, far
}

func TestMessagesArriveWholeBeforeTheEnd(t *testing.T) {
	near, far := pair(t)
	var want [][]byte
	for i, size := range []int{1, 0, 4094, 3, math.MaxUint16, math.MaxUint16, 70, math.MaxUint16, 5} {
		want = append(want, bytes.Repeat([]byte{byte(i)}, size))
		near.Send(NodeStream, want[i])
	}
	near.Hangup()
	for {
		messages, err := far.Receive()
		if err != nil {
			if !errors.Is(err, io.EOF) || len(want) > 0 {
				t.Errorf("%v, with %d to come", err, len(want))
			}
			return
		}
		for _, m := range messages {
			if !bytes.Equal(m, want[0]) {
				t.Fatalf("got %d octets, want %d", len(m), len(want[0]))
			}
			want = want[1:]
		}
	}
}

func TestAPeerThatDoesNotReadLosesItsLink(t *testing.T) {
	near, _ := pair(t)
	message := make([]byte, math.MaxUint16)
	for range 3 * maxQueued / len(message) {
		near.Send(NodeStream, message)
	}
	if _, err := near.Receive(); !errors.Is(err, errNotReading) {
		t.Error(err)
	}
}
