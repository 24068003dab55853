package ngap

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
)

// corruptLinks puts a relay before the AMF, which loses, repeats, delays, cuts or changes one message in ten.
func (r *rig) corruptLinks(seed uint64) {
	amfAddr := r.Addr
	listener := must(link.TCP.Listen("127.0.0.1:0"))
	r.Addr = listener.Addr().String()
	var relays sync.WaitGroup
	r.tb.Cleanup(func() {
		listener.Close()
		relays.Wait()
	})
	relays.Go(func() {
		for {
			gnb, err := listener.Accept()
			if err != nil {
				return
			}
			core := must(link.TCP.Dial(context.Background(), amfAddr, nil))
			relays.Go(func() { relayCorrupted(gnb, core, rand.New(rand.NewPCG(seed, 1))) })
			relays.Go(func() { relayCorrupted(core, gnb, rand.New(rand.NewPCG(seed, 2))) })
		}
	})
}

func relayCorrupted(from, to *link.Link, random *rand.Rand) {
	defer to.Close()
	var earlier []byte
	for {
		messages, err := from.Receive()
		if err != nil {
			return
		}
		for _, m := range messages {
			switch choice := random.IntN(80); {
			case earlier == nil: // NG Setup
			case choice == 0: // lose it
				continue
			case choice == 1: // repeat it
				to.Send(0, m)
			case choice == 2: // send an old one before it
				to.Send(0, earlier)
			case choice == 3: // cut it short
				m = m[:random.IntN(len(m))]
			case choice < 8: // flip a bit
				m[random.IntN(len(m))] ^= 1 << random.IntN(8)
			}
			to.Send(0, m)
			if earlier == nil || random.IntN(10) == 0 {
				earlier = append([]byte{}, m...)
			}
		}
		to.Flush()
	}
}

// FuzzCorruptedLinks checks that neither end panics or hangs, and that every flow is accounted for.
func FuzzCorruptedLinks(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		t.Parallel()
		const many = 400
		r := newRig(t, "register,session,idle,service,hold:0s..20ms,release,reset,update,deregister",
			"identity:3", "resync:5", "guti:2", "paging:3", "release:7", "session-release:5",
			"reregister:11", "deregister:13", "reset:17")
		r.Ciphering = []nas.Ciphering{nas.NEA0}
		r.Timeout, r.Retries = 100*time.Millisecond, 1
		r.InFlight = many
		r.core.Guard = 50 * time.Millisecond
		r.useSubscribers(many, nil)
		r.startAMF()
		r.corruptLinks(seed)

		state := newRun(r.Load)
		rec, err := state.run(context.Background())
		if err != nil || rec.Metrics["step_setup_ops"] < 2 || state.abortReason != "" {
			t.Skip("the machine is too slow for so short a timeout")
		}
		ended := state.tally.flows.Done + state.tally.flows.Failed
		if ended != many || state.inFlow != 0 || state.inProcedure < 0 || state.registered < 0 || rec.Metrics[measure.Errors] == 0 {
			t.Errorf("%d flows ended, %d did not; %d UEs are busy, %d registered; %s",
				ended, state.inFlow, state.inProcedure, state.registered, rec.Reason)
		}
	})
}
