package ngap

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/sctptest"
	"github.com/busyhour/busyhour/internal/workload/ngap/amf"
	"github.com/busyhour/busyhour/internal/workload/ngap/link"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
)

func checkEveryProcedure(t *testing.T, transport link.Transport) {
	r := newRig(t, "register,session,session,idle,service,release,reset,update,release,idle,deregister")
	r.Transport = transport
	r.run().succeeded().has(counts{
		"ops": ues, "errors": 0, "step_setup_ops": 2, "step_register_ops": ues,
		"step_session_ops": 2 * ues, "step_release_ops": 2 * ues,
		"step_idle_ops": 2 * ues, "step_reset_ops": ues, "step_update_ops": ues, "step_deregister_ops": ues,
		"step_service_ops": 2 * ues, // one is to release a session while idle
		"messages_ignored": 0, "error_indications": 0, "steps_skipped": 0,
	})
	want := amf.Counts{Registrations: ues, Sessions: 2 * ues, ServiceRequests: 2 * ues, Deregistrations: ues}
	if got := r.server.Counts(); got != want {
		t.Errorf("the AMF counts %v", got)
	}
}

func TestEveryProcedure(t *testing.T) { checkEveryProcedure(t, link.TCP) }

func TestEveryProcedureOverSCTP(t *testing.T) {
	sctptest.Need(t)
	checkEveryProcedure(t, link.SCTP)
}

func TestAlgorithmsAndSchemes(t *testing.T) {
	for scheme, ciphering := range map[nas.Scheme]nas.Ciphering{
		nas.NullScheme: nas.NEA0, nas.ProfileA: nas.NEA2, nas.ProfileB: nas.NEA0,
	} {
		r := newRig(t, DefaultFlow)
		r.Ciphering = []nas.Ciphering{ciphering}
		r.Concealment.Scheme = scheme
		if key := r.core.HomeKeys[scheme]; key != nil {
			r.Concealment.PublicKey = key.PublicKey()
		}
		o := r.run().succeeded().has(counts{"ops": ues})
		if slices.ContainsFunc(o.Warnings, func(w string) bool { return strings.Contains(w, "SUCIs") }) {
			t.Error(o.Warnings)
		}
	}
}

func TestWhatTheNetworkBegins(t *testing.T) {
	for _, test := range []struct {
		provoke, flow string
		want          counts
	}{
		{"identity", DefaultFlow, counts{"identity_requests": ues}},
		{"resync:2", DefaultFlow, counts{"resynchronisations": ues / 2}},
		{"guti", DefaultFlow, counts{"configuration_updates": ues}},
		{"paging", "register,session,idle,paging,idle,paging,release", counts{"step_paging_ops": 2 * ues, "step_service_ops": 0}},
	} {
		t.Run(test.provoke, func(t *testing.T) {
			r := newRig(t, test.flow, test.provoke)
			r.run().succeeded().has(counts{"ops": ues}).has(test.want)
			if got := r.server.Counts(); got.ProtocolErrors+got.Refusals != 0 {
				t.Errorf("the AMF counts %v", got)
			}
		})
	}
}

// The UEs hold for a second, and the AMF acts at once.
func TestWhatTheNetworkDoesToAHoldingUE(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		provoke, flow string
		want          counts
	}{
		{"release", "register,hold:1s,session,deregister", counts{"network_releases": ues, "step_service_ops": ues}},
		{
			"session-release", "register,session,hold:1s,release,deregister",
			counts{"network_session_releases": ues, "steps_skipped": ues},
		},
		{"paging", "register,idle,hold:1s,service,deregister", counts{"step_paging_ops": ues, "steps_skipped": ues}},
		{"reset", "register,hold:1s,session,deregister", counts{"network_resets": ues, "step_service_ops": ues}},
		{"reset-all", "register,hold:1s,session,deregister", counts{"network_resets": 1, "step_service_ops": 1}},
		{
			"update", "register,hold:1s,session,deregister",
			counts{"step_update_ops": ues, "step_register_ops": ues, "step_service_ops": ues},
		},
		{"reregister:20", "register,hold:1s,session,deregister", counts{"network_deregistrations": 1, "step_register_ops": ues + 1}},
	} {
		t.Run(test.provoke, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, test.flow, test.provoke)
			if test.provoke == "reset-all" {
				r.useSubscribers(1, nil) // or it would cut off the registrations of others
			}
			r.run().succeeded().has(test.want)
			if got := r.server.Counts(); got.ProtocolErrors+got.Refusals != 0 || got.Registered != 0 {
				t.Errorf("the AMF counts %v", got)
			}
		})
	}
}

func TestASIMThatIsAheadResynchronisesOnce(t *testing.T) {
	r := newRig(t, "register,deregister,register,deregister")
	r.useSubscribers(ues, func(s *network.Subscriber) { s.SQN = 0xffff00 })
	r.run().succeeded().has(counts{"resynchronisations": ues, "step_register_ops": 2 * ues})
}

func TestFailuresSayWhatToCheck(t *testing.T) {
	for name, test := range map[string]struct {
		misconfigure func(*rig)
		metric       string
		phrases      []string
	}{
		"key": {
			func(r *rig) { r.useSubscribers(ues, func(s *network.Subscriber) { s.Keys.K[0]++ }) },
			"errors_register_5gmm_cause_20_mac_failure", []string{"register failed 20 times", "check --key and --opc"},
		},
		"PLMN": {
			func(r *rig) { r.Network.PLMN = telecom.MustParsePLMN("310-411") },
			"", []string{"misc/unknown-PLMN-or-SNPN", "check --plmn"},
		},
		"TAC":   {func(r *rig) { r.Network.TAC[0]++ }, "", []string{"NG Setup Failure", "check --tac"}},
		"slice": {func(r *rig) { r.Network.Slice.SST++ }, "", []string{"radioNetwork/slice-not-supported", "check --slice"}},
		"DNN": {
			func(r *rig) { r.Network.DNN = must(nas.ParseDNN("ims")) },
			"errors_session_5gsm_cause_27_missing_or_unknown_dnn", []string{"#27", "check --dnn"},
		},
		"IMSI": {
			func(r *rig) { r.core.FindSubscriber = r.Subscribers.Part(1, ues-1).Finder() },
			"", []string{"register failed for IMSI 310410000000001: 5GMM cause #7", "check --imsi"},
		},
		"home key": {
			func(r *rig) {
				r.Concealment.Scheme, r.Concealment.PublicKey = nas.ProfileA, network.TestHomeKey(nas.ProfileB)
			},
			"step_register_errors", []string{"#9", "--home-key"},
		},
		"no common algorithm": {
			func(r *rig) { r.Ciphering, r.core.Ciphering = []nas.Ciphering{nas.NEA0}, []nas.Ciphering{nas.NEA2} },
			"step_register_errors", []string{"#23", "algorithm"},
		},
		"congestion": {func(r *rig) { r.core.MaxUEs = 0 }, "errors_register_5gmm_cause_22_congestion", []string{"Congestion"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, DefaultFlow)
			test.misconfigure(r)
			o := r.run().failedWith(test.phrases...)
			if test.metric != "" {
				o.has(counts{test.metric: ues, "errors": ues, "ops": 0})
			}
			if strings.Contains(o.Reason, "\n") || r.server.Counts().Registered != 0 {
				t.Errorf("%s\nthe AMF counts %v", o.Reason, r.server.Counts())
			}
		})
	}
}

func TestACoreThatMisbehaves(t *testing.T) {
	for provoke, phrase := range map[string]string{
		"algorithm":  "the core insists on NEA1",
		"bad-mac":    "failed its integrity check",
		"error":      "NGAP cause misc/control-processing-overload (Error Indication)",
		"deregister": "hold failed 20 times",
	} {
		t.Run(provoke, func(t *testing.T) {
			newRig(t, "register,hold:1h", provoke).run().failedWith(phrase).has(counts{"errors": ues})
		})
	}
}

func TestErrorsWithinABound(t *testing.T) {
	for bound, isMet := range map[string]bool{
		"errors<=10%": true, "register.errors<=2": true, "errors<10%": false, "session.errors=0": false,
	} {
		r := newRig(t, DefaultFlow, "error:10")
		r.Require = []load.Requirement{must(load.ParseRequirement(bound))}
		if o := r.run().has(counts{"ops": ues - 2}); (o.Status == measure.OK) != isMet {
			t.Errorf("%s: %s %s", bound, o.Status, o.Reason)
		}
	}
}

func TestRetries(t *testing.T) {
	t.Parallel()
	t.Run("that succeed", func(t *testing.T) {
		t.Parallel()
		// Every request after the first is dropped once.
		r := newRig(t, "register,session,idle,service,deregister,register", "drop:2")
		r.useSubscribers(1, nil)
		r.Timeout, r.Retries = 500*time.Millisecond, 10
		if o := r.run().succeeded(); o.Metrics["retransmissions"] < 4 {
			t.Error(o.Metrics)
		}
	})
	t.Run("that run out", func(t *testing.T) {
		t.Parallel()
		r := newRig(t, DefaultFlow, "drop")
		r.Timeout, r.Retries = 500*time.Millisecond, 1
		o := r.run().failedWith("no answer").has(counts{"retransmissions": ues, "errors_register_no_answer": ues})
		if least, _ := o.Histograms["step_register_latency_ns"].Statistic("min"); least < 1.4e9 {
			t.Errorf("two attempts and the pause between them were timed at %v ns", least)
		}
	})
	t.Run("of a core that has gone silent", func(t *testing.T) {
		t.Parallel()
		r := newRig(t, DefaultFlow, "drop")
		r.useSubscribers(1_000_000, nil)
		r.Timeout, r.Retries = time.Second, 0
		o := r.run().failedWith("has stopped answering")
		if o.Metrics["unsent"] < 999_000 {
			t.Error(o.Metrics)
		}
	})
}

func TestPeriodicRegistration(t *testing.T) {
	t.Parallel()
	r := newRig(t, "register,idle,hold:3500ms,service,deregister")
	r.core.UpdateEvery = 2 * time.Second
	if o := r.run().succeeded(); o.Metrics["step_update_ops"] < ues {
		t.Error(o.Metrics)
	}
}

func checkLostAssociation(t *testing.T, transport link.Transport) {
	r := newRig(t, "register,hold:3s,session,deregister", "hangup")
	r.Transport, r.GNBs = transport, 1
	r.useSubscribers(1, nil)
	r.run().failedWith("a gNB failed: the association was lost").has(counts{
		"ops": 1, "errors": 1, "step_setup_ops": 2, "step_service_ops": 1,
	})
}

func TestALostAssociationIsSetUpAgain(t *testing.T) {
	t.Parallel()
	checkLostAssociation(t, link.TCP)
}

func TestALostAssociationOverSCTP(t *testing.T) {
	sctptest.Need(t)
	checkLostAssociation(t, link.SCTP)
}

func TestACoreThatDoesNotComeBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, "register,hold:1h")
	r.Timeout = 2 * time.Second
	r.runUntil(func(p Progress) bool {
		if p.Registered == ues {
			r.stopAMF()
		}
		return false
	}).failedWith("did not come back").has(counts{"left_registered": ues})
}

func TestInterruptionDeregisters(t *testing.T) {
	t.Parallel()
	const many = 500
	r := newRig(t, "register")
	r.Scenario = must(parseScenario("",
		"flows: [flow: register, flow: 'register,idle', flow: 'register,hold:1h', flow: 'register,session,idle,hold:1h']"))
	r.useSubscribers(many, nil)
	r.runUntil(func(p Progress) bool { return p.Registered == many }).failedWith("interrupted").
		has(counts{"errors": 0, "deregistered_unmeasured": many, "left_registered": 0})
	if got := r.server.Counts(); got.Registered != 0 || got.Deregistrations != many {
		t.Errorf("the AMF counts %v", got)
	}
}

func TestADurationUsesSubscribersAgain(t *testing.T) {
	t.Parallel()
	for _, flow := range []string{"register", DefaultFlow} {
		r := newRig(t, flow)
		r.Rate, r.Warmup, r.Duration = 200, 100*time.Millisecond, 500*time.Millisecond
		o := r.run().succeeded()
		if o.Metrics["ops"]+o.Metrics["unsent"] != 100 || o.Metrics["peak_registered"] > ues {
			t.Error(o.Metrics)
		}
	}
}

func TestADurationCutsHoldsShort(t *testing.T) {
	t.Parallel()
	r := newRig(t, "register,hold:1h,deregister")
	r.Rate, r.Duration = 30, time.Second
	r.run().succeeded().has(counts{
		"ops": ues, "unsent": 10, "flows_cut_short": ues, "step_deregister_ops": 0, "deregistered_unmeasured": ues,
	})
}

func TestShardsShareNoSubscriber(t *testing.T) {
	r := newRig(t, "register")
	r.startAMF()
	var parts []*measure.Record
	for i := range 3 {
		parts = append(parts, new(must(r.RunPart(context.Background(), measure.Shard{I: i + 1, N: 3}, r.Settings))))
	}
	outcome{t, measure.SumOne(parts, nil)}.has(counts{"ops": ues, "step_register_ops": ues})
	if got := r.server.Counts().Registered; got != ues {
		t.Errorf("%d are registered", got)
	}
}

// BenchmarkRegistration is of both ends together.
func BenchmarkRegistration(b *testing.B) {
	r := newRig(b, "register")
	r.useSubscribers(b.N, nil)
	b.ReportAllocs()
	r.run().succeeded()
}
