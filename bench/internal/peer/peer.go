// Package peer is the Go side of the protocol by which bench times a codec.
//
// Each codec is a program of its own, so that no collector marks another's
// data or sweeps another's garbage. It reads a request a line:
//
//	OPERATION NANOSECONDS MODULE TYPE HEX [MODULE TYPE HEX]...
//
// It warms up, and then goes over the messages in turn for at least that long.
// Its answer is "error" and a reason, or else
//
//	PASSES NANOSECONDS HEX[,HEX]... [ALLOCATIONS BYTES]
//
// which holds what each message encodes to again, and from Go what a pass allocates.
package peer

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"os"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/busyhour/busyhour/asn1"
)

// An Operation is what is timed.
type Operation string

// The operations. A rival is asked only for Decode and Encode.
const (
	Decode    Operation = "decode"
	Arena     Operation = "arena"      // decode into an arena
	Encode    Operation = "encode"     // into a buffer that is used again, if the codec can
	EncodeNew Operation = "encode-new" // into a new slice
)

// EnvProfile is the environment variable that names a file for a CPU profile.
const EnvProfile = "BENCH_CPUPROFILE"

// A Value is a codec's place for one message.
type Value struct {
	Unmarshal func([]byte, ...asn1.Option) error
	Append    func([]byte) ([]byte, error)
}

// A Codec returns a new value of the named type.
type Codec func(typeName string) (Value, error)

// Must ends the program if there is an error.
func Must[T any](v T, err error) T {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	return v
}

// Serve answers requests until its input ends.
func Serve(codec Codec) {
	if path := os.Getenv(EnvProfile); path != "" {
		f := Must(os.Create(path))
		defer f.Close()
		Must(f, pprof.StartCPUProfile(f))
		defer pprof.StopCPUProfile()
	}
	in := bufio.NewReader(os.Stdin)
	for {
		line, err := in.ReadString('\n')
		if err != nil {
			return
		}
		answer, err := Must(parse(line)).answer(codec)
		if err != nil {
			answer = "error " + strings.ReplaceAll(err.Error(), "\n", " ")
		}
		fmt.Println(answer)
	}
}

type request struct {
	op       Operation
	length   time.Duration
	messages []message
}

type message struct {
	typeName string
	octets   []byte
}

func parse(line string) (request, error) {
	words := strings.Fields(line)
	if len(words) < 5 || len(words)%3 != 2 {
		return request{}, fmt.Errorf("not a request: %q", line)
	}
	length, err := strconv.ParseInt(words[1], 10, 64)
	if err != nil {
		return request{}, err
	}
	r := request{op: Operation(words[0]), length: time.Duration(length)}
	for m := range slices.Chunk(words[2:], 3) {
		octets, err := hex.DecodeString(m[2])
		if err != nil {
			return request{}, err
		}
		r.messages = append(r.messages, message{m[1], octets})
	}
	return r, nil
}
