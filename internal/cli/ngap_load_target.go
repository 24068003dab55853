package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/busyhour/busyhour/internal/lab/trial"
	"github.com/busyhour/busyhour/internal/workload/ngap/amf"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
)

// launchAMF starts `ngap amf` with the load's network and subscribers.
//
// The AMF is a separate process, so that its CPU time is not counted as the load's. It has
// its own process group, so that it survives a Ctrl-C while the UEs deregister.
func (f *ngapLoadFlags) launchAMF(ctx context.Context) (*trial.Server, error) {
	if f.Transport == link.SCTP {
		if err := link.CheckSCTP(); err != nil {
			return nil, withTransportHint(err)
		}
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// A subscriber has two contexts while it registers again: the old one and the new.
	maxUEs := min(max(amf.DefaultMaxUEs, 2*int64(f.Subscribers.Len())), math.MaxInt32-1)
	command := []string{
		self, "ngap", "amf", "--transport=" + string(f.Transport), fmt.Sprint("--max-ues=", maxUEs),
		"--plmn=" + f.plmn, "--tac=" + f.tac, "--slice=" + f.slice, "--dnn=" + f.dnn,
	}
	var input io.Reader
	switch {
	case f.pipedFile != nil:
		// Use a pipe again, so that the file's keys are never written to disk.
		command = append(command, "--subscribers=/dev/stdin")
		input = bytes.NewReader(f.pipedFile)
	case f.file != "":
		command = append(command, "--subscribers="+f.file)
	}
	if f.Scenario.WaitsForPaging() {
		command = append(command, "--provoke=paging")
	}
	// Keys go in the environment, since anyone on the machine can read a command line.
	c := f.credentialsWithEnvironment()
	keys := []string{network.EnvKey + "=" + c.Key, network.EnvOPc + "=" + c.OPc, network.EnvOP + "=" + c.OP}
	return trial.Launch{Command: command, Env: keys, Stdin: input}.Start(ctx)
}
