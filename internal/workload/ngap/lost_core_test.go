package ngap

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/busyhour/busyhour/asn1"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/pdu"
)

func TestEveryFlowCountsWhenTheCoreFallsSilent(t *testing.T) {
	t.Parallel()
	r := newRig(t, DefaultFlow, "drop")
	r.useSubscribers(300, nil)
	r.Rate, r.Duration = 1000, time.Minute
	r.Timeout, r.Retries = 1500*time.Millisecond, 0
	o := r.run().failedWith("has stopped answering", "unfinished when the load was stopped")
	if o.Metrics["errors"]+o.Metrics["unsent"] != 60_000 {
		t.Error(o.Metrics)
	}
	// Over 1,500 had fallen due by then, and most of those found no subscriber.
	for _, name := range []string{"latency_ns", "step_register_latency_ns"} {
		if timed := o.Histograms[name].Count(); timed < 1500 {
			t.Errorf("%s has only %d flows", name, timed)
		}
	}
}

func TestGarbageIsNoAnswer(t *testing.T) {
	t.Parallel()
	r := newRig(t, DefaultFlow)
	r.useSubscribers(1_000_000, nil)
	r.GNBs = 1
	r.Timeout, r.Retries = 1500*time.Millisecond, 0
	r.InFlight = 60 // so that the load gives up in its second round of timeouts
	listener := must(link.TCP.Listen("127.0.0.1:0"))
	defer listener.Close()
	r.Addr = listener.Addr().String()

	accept := pdu.SetupResponse{
		AMFName: asn1.Some[pdu.NodeName]("amf"), GUAMIs: pdu.ServedGUAMIs{{}},
		Capacity: asn1.Some[pdu.Capacity](1), PLMNs: r.Network.ServedPLMNs(),
	}
	var serving sync.WaitGroup
	defer serving.Wait()
	serving.Go(func() {
		gnb := must(listener.Accept())
		defer gnb.Close()
		var codec pdu.Codec
		for {
			messages, err := gnb.Receive()
			if err != nil {
				return
			}
			for _, m := range messages {
				switch must(codec.Decode(m)).Message.(type) {
				case *pdu.SetupRequest:
					gnb.Send(0, must(codec.Encode(&pdu.PDU_Success{Value: &accept})))
				case *pdu.InitialUEMessage:
					gnb.Send(0, []byte{0})
				}
			}
			gnb.Flush()
		}
	})
	r.run().failedWith("has stopped answering", "an NGAP message was malformed")
}

// quickCore is a load whose core answers at once, so that only a lack of subscribers can break a rate.
type quickCore struct{ Load }

func (q quickCore) RunPart(_ context.Context, _ measure.Shard, s load.Settings) (measure.Record, error) {
	const maxRate = ues / 0.002 // for holds of 2 ms
	done := min(s.Rate, maxRate) * s.Duration.Seconds()
	return measure.Record{Status: measure.OK, Metrics: measure.Metrics{measure.Ops: done, measure.Seconds: s.Duration.Seconds()}}, nil
}

func TestASearchBlamesTooFewSubscribers(t *testing.T) {
	r := newRig(t, "register,hold:1ms..3ms,deregister")
	r.Rate, r.Duration = 5000, 20*time.Millisecond
	rec := must(load.FindCapacity(context.Background(), quickCore{r.Load}, func(measure.CapacityStep) {}))
	if !strings.Contains(rec.Capacity.Limit, "raise --ues") {
		t.Errorf("the limit is %q; %s", rec.Capacity.Limit, rec.Reason)
	}
}
