package ngap

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap/amf"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A rig is a load and a stand-in AMF that agree, until a test changes one.
type rig struct {
	Load
	tb   testing.TB
	core amf.Config

	server  *amf.AMF
	stopAMF func()
}

// ues is the number of subscribers in a new rig.
const ues = 20

// newRig returns a rig whose UEs run a flow, against an AMF with the given provocations.
func newRig(tb testing.TB, flow string, provoke ...string) *rig {
	n := network.Network{
		PLMN: telecom.MustParsePLMN("310-410"), TAC: network.TAC{0, 0, 7},
		Slice: must(network.ParseSlice("1-010203")), DNN: must(nas.ParseDNN("internet")),
	}
	first := must(network.Credentials{}.Subscriber())
	first.IMSI = must(nas.ParseIMSI("310410000000001"))
	both := []nas.Ciphering{nas.NEA2, nas.NEA0}
	homeKeys := map[nas.Scheme]*security.Revealer{}
	for _, scheme := range []nas.Scheme{nas.ProfileA, nas.ProfileB} {
		homeKeys[scheme] = must(security.NewRevealer(scheme, network.TestHomeKey(scheme)))
	}
	return &rig{
		tb: tb,
		Load: Load{
			Transport: link.TCP, Network: n, Subscribers: must(network.Range(first, ues)),
			Ciphering: both, GNBs: 2, FirstGNB: 1, Retries: 4,
			Scenario:    Scenario{Flows: []Flow{must(ParseFlow(flow, Span{}))}},
			Concealment: Concealment{Routing: nas.DefaultRoutingIndicator},
		},
		core: amf.Config{
			Network: n, FindSubscriber: first.WithAnyIMSI, HomeKeys: homeKeys, Ciphering: both, MaxUEs: amf.DefaultMaxUEs,
			Guard: time.Minute, UpdateEvery: amf.DefaultUpdateEvery, Provocations: must(amf.ParseProvocations(provoke)),
		},
	}
}

// useSubscribers changes how many there are, and the first of them.
func (r *rig) useSubscribers(count int, change func(*network.Subscriber)) {
	first := r.Subscribers.At(0)
	if change != nil {
		change(&first)
	}
	r.Subscribers = must(network.Range(first, count))
}

func (r *rig) startAMF() {
	listener := must(r.Transport.Listen("127.0.0.1:0"))
	r.Addr = listener.Addr().String()
	r.server = amf.New(r.core)
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { r.server.Serve(ctx, listener) })
	r.stopAMF = func() {
		cancel()
		serving.Wait()
	}
	r.tb.Cleanup(r.stopAMF)
}

// runUntil interrupts the load when a condition holds.
func (r *rig) runUntil(isEnough func(Progress) bool) outcome {
	r.tb.Helper()
	if r.Addr == "" {
		r.startAMF()
	}
	ctx, interrupt := context.WithTimeout(context.Background(), 2*time.Minute)
	defer interrupt()
	r.Progress = func(p Progress) {
		if isEnough(p) {
			interrupt()
		}
	}
	rec, err := r.RunPart(ctx, measure.Shard{}, r.Settings)
	if err != nil {
		r.tb.Fatal(err)
	}
	return outcome{r.tb, rec}
}

func (r *rig) run() outcome {
	r.tb.Helper()
	return r.runUntil(func(Progress) bool { return false })
}

// An outcome is a record, with the checks that tests make of one.
type outcome struct {
	tb testing.TB
	measure.Record
}

type counts = map[string]float64

func (o outcome) has(want counts) outcome {
	o.tb.Helper()
	for name, count := range want {
		if o.Metrics[name] != count {
			o.tb.Errorf("%s is %v, want %v; %s\n%v", name, o.Metrics[name], count, o.Reason, o.Metrics)
		}
	}
	return o
}

func (o outcome) succeeded() outcome {
	o.tb.Helper()
	if o.Status != measure.OK {
		o.tb.Errorf("%s\n%v", o.Reason, o.Metrics)
	}
	return o
}

func (o outcome) failedWith(phrases ...string) outcome {
	o.tb.Helper()
	for _, phrase := range phrases {
		if o.Status != measure.Failed || !strings.Contains(o.Reason, phrase) {
			o.tb.Errorf("the reason lacks %q: %s", phrase, o.Reason)
		}
	}
	return o
}
