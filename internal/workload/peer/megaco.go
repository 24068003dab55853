package peer

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

const exitNoMegaco = 3 // as in megaco_peer.erl

// A MegacoSet is H.248 messages in one encoding, of OTP's dialect.
type MegacoSet struct {
	Encoding string
	Messages [][]byte
}

// MegacoBench measures OTP's codecs, and returns a record for each set that is not empty.
func (e Erlang) MegacoBench(sets []MegacoSet, flex bool, d time.Duration) ([]measure.Record, error) {
	return e.megaco("megaco_bench", sets, measure.Params{}.With("flex", flex).With("micros", d.Microseconds()))
}

// MegacoMstone runs OTP's codecs all at once, and returns a record for each number of cores.
func (e Erlang) MegacoMstone(sets []MegacoSet, cores []int, workers int, d time.Duration) ([]measure.Record, error) {
	return e.megaco("megaco_mstone", sets,
		measure.Params{}.With("cores", cores).With("workers", workers).With("micros", d.Microseconds()))
}

// megaco runs one of the peer's H.248 programs. It passes the sets in a file with one line for each: the
// encoding's name, and then the messages in hex.
func (e Erlang) megaco(program string, sets []MegacoSet, params measure.Params) (records []measure.Record, err error) {
	var lines bytes.Buffer
	for _, set := range sets {
		if len(set.Messages) > 0 {
			fmt.Fprintf(&lines, "%s %s\n", set.Encoding, strings.Trim(fmt.Sprintf("%x", set.Messages), "[]"))
		}
	}
	file, err := os.CreateTemp("", "busyhour-megaco-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	_, err = lines.WriteTo(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, fmt.Errorf("cannot write the messages for the Erlang peer to %s", file.Name())
	}

	cmd := e.Command(program, params.With("file", file.Name()), 0)
	records, err = Records(cmd)
	if cmd.ProcessState.ExitCode() == exitNoMegaco {
		return nil, fmt.Errorf("the Erlang runtime's megaco application, or its flex scanner, is %w; "+
			"'apt-get install erlang-megaco' has both", ErrMissing)
	}
	return records, err
}
