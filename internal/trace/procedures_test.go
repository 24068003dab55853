package trace

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/measure"
)

// summarize gives a line for each procedure: its counts, its causes, and its longest latency.
func summarize(p *Procedures) (lines []string) {
	for _, r := range p.Records(nil, "") {
		var parts []string
		for _, metric := range []string{measure.Ops, measure.Errors, measure.Unanswered, measure.Ciphered, measure.Unrequested} {
			if n := r.Metrics[metric]; n > 0 {
				column := strings.NewReplacer(measure.Ops, "ok", measure.Errors, "failed").Replace(metric)
				parts = append(parts, fmt.Sprint(n, " ", column))
			}
		}
		for _, failure := range r.Trace.Failures {
			parts = append(parts, "["+failure.Cause+"]")
		}
		if h := r.Histograms["latency_ns"]; h != nil {
			parts = append(parts, time.Duration(h.Percentile(100)).Round(5*time.Millisecond).String())
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", r.Params[0].Value, r.Params[1].Value, strings.Join(parts, ", ")))
	}
	slices.Sort(lines)
	return lines
}

// In these, the expected lines stand beside any of the messages.
var pairing = map[string]string{
	"outcomes": `
		gnb1>amf1 InitialContextSetupFailure ran=9 core=9 cause=busy
		amf1>gnb1 InitialContextSetupRequest ran=1 core=1
		amf1>gnb1 InitialContextSetupRequest ran=2 core=2
		amf1>gnb2 InitialContextSetupRequest ran=1 core=3
		gnb1>amf1 InitialContextSetupFailure ran=2 core=2 cause=lost
		gnb1>amf1 InitialContextSetupResponse ran=1 core=1 | ngap InitialContextSetup: 1 ok, 1 failed, 1 unanswered, 1 unrequested, [radio: busy, of a request that was not captured], [radio: lost], 40ms`,
	"sessions at once, of which one fails in a successful outcome": `
		amf1>gnb1 PDUSessionResourceSetupRequest ran=1 core=1 sessions=1
		amf1>gnb1 PDUSessionResourceSetupRequest ran=1 core=1 sessions=2
		gnb1>amf1 PDUSessionResourceSetupResponse ran=1 core=1 failed=2
		gnb1>amf1 PDUSessionResourceSetupResponse ran=1 core=1 sessions=1 | ngap PDUSessionResourceSetup: 1 ok, 1 failed, [radio: busy], 30ms`,
	"retries": `
		gnb1>amf1 NGSetupRequest
		gnb1>amf1 NGSetupRequest
		amf1>gnb1 NGSetupResponse                          | ngap NGSetup: 1 ok, 1 unanswered, 10ms
		amf1>gnb1 UEContextReleaseCommand core=1
		amf1>gnb1 UEContextReleaseCommand core=1 +5s
		gnb1>amf1 UEContextReleaseComplete ran=1 core=1    | ngap UEContextRelease: 1 ok, 1 unanswered, 10ms`,
	"both ends at once": `
		gnb1>amf1 NGReset
		amf1>gnb1 NGReset
		gnb1>amf1 NGResetAcknowledge                       | ngap NGReset: 1 ok, 1 unanswered, 10ms`,
	"a protocol without UEs": `
		peer1>peer2 HandoverRequest ran=1
		peer1>peer2 HandoverRequest ran=2
		peer2>peer1 HandoverRequestAcknowledge ran=2
		peer2>peer1 HandoverRequestAcknowledge ran=1       | x2ap HandoverResourceAllocation: 2 ok, 30ms`,
	"a registration": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=challenge
		gnb1>amf1 UplinkNASTransport ran=1 core=1 nas=authFailure:21
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=challenge
		gnb1>amf1 UplinkNASTransport ran=1 core=1 nas=response      | nas/ngap Authentication: 1 ok, 1 failed, [#21 Synch failure], 10ms
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=secure:0
		gnb1>amf1 UplinkNASTransport ran=1 core=1 nas=secured       | nas/ngap Security mode: 1 ok, 10ms
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=accept:1    | nas/ngap Registration: 1 ok, 70ms
		gnb1>amf1 NASNonDeliveryIndication ran=1 core=1 nas=challenge
		gnb1>amf1 UplinkNASTransport ran=1 core=1 nas=switchOff:1`,
	"a wrong key": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1             | nas/ngap Registration: 1 failed, [Authentication reject], 30ms
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=challenge   | nas/ngap Authentication: 1 failed, [Authentication reject], 20ms
		gnb1>amf1 UplinkNASTransport ran=1 core=1 nas=response
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=authReject`,
	"a ciphered answer is not a missing one": `
		gnb1>amf1 InitialUEMessage ran=2 nas=register:2
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1             | nas/ngap Registration: 1 unanswered, 1 ciphered
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=secure:2
		gnb1>amf1 UplinkNASTransport ran=1 core=1 nas=secured       | nas/ngap Security mode: 1 ok, 10ms
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=protected`,
	"sessions that are refused": `
		gnb1>amf1 UplinkNASTransport ran=1 core=1 nas=session:1
		gnb1>amf1 UplinkNASTransport ran=1 core=1 nas=session:2
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=returned:2
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=noSession:1 | nas/ngap PDU session establishment: 2 failed, [#27 Missing or unknown DNN], [#90 Payload was not forwarded], 30ms`,
	"EPS": `
		enb1>mme1 InitialUEMessage ran=1 nas=attach:1               | nas/s1ap Attach: 1 failed, [#11 PLMN not allowed], 10ms
		mme1>enb1 DownlinkNASTransport ran=1 core=1 nas=attachReject:11 | nas/s1ap PDN connectivity: 1 failed, [#11 PLMN not allowed], 10ms
		enb1>mme1 InitialUEMessage ran=2 nas=serviceEPS             | nas/s1ap Service request: 1 ok, 10ms
		mme1>enb1 InitialContextSetupRequest ran=2 core=2           | s1ap InitialContextSetup: 1 unanswered`,
	"NAS that is seen twice": `
		du1>cu1 ULRRCMessageTransfer ran=1 rrc=service:1            | nas/f1ap Service request: 1 ok, 30ms
		gnb1>amf1 InitialUEMessage ran=1 nas=service:1              | nas/ngap Service request: 1 ok, 10ms
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=served
		cu1>du1 DLRRCMessageTransfer ran=1 rrc=served`,
}

func TestPairing(t *testing.T) {
	for name, scenario := range pairing {
		t.Run(name, func(t *testing.T) {
			procedures := new(Procedures)
			r, want := play(t, Options{Procedures: procedures}, scenario)
			slices.Sort(want)
			check(t, "procedures", summarize(procedures), want)
			check(t, "complaints", slices.Concat(r.badInputs, r.warnings), nil)
		})
	}
}

func TestProceduresOfOneUE(t *testing.T) {
	procedures := new(Procedures)
	_, want := play(t, Options{Procedures: procedures, UE: "001010000000001"}, `
		gnb1>amf1 InitialUEMessage ran=2 nas=register:2
		gnb1>amf1 InitialUEMessage ran=1 nas=registerByGUTI:9
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=identify  | nas/ngap Identification: 1 ok, 10ms
		gnb1>amf1 UplinkNASTransport ran=1 core=1 nas=identity:1  | nas/ngap Registration: 1 unanswered`)
	check(t, "procedures", summarize(procedures), want)
}

func laddersOf(t *testing.T, scenario string) (ladders []measure.Ladder) {
	procedures := &Procedures{Ladders: true}
	play(t, Options{Procedures: procedures}, scenario)
	for _, r := range procedures.Records(nil, "") {
		ladders = append(ladders, r.Trace.Ladders...)
	}
	return ladders
}

func TestLadder(t *testing.T) {
	ladders := laddersOf(t, `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1
		gnb1>amf1 InitialUEMessage ran=2 nas=register:2
		amf1>gnb1 DownlinkNASTransport ran=2 core=2 nas=accept:2
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=reject:7
		gnb1b>amf1b UEContextReleaseComplete ran=1 core=1`)
	at := func(frame int) time.Time { return time.UnixMilli(int64(10 * frame)) }
	check(t, "ladders", ladders, []measure.Ladder{{
		UE: "imsi-001010000000001", Cause: "#7 5GS services not allowed", Nodes: []string{"gNB 10.0.1.1:50000", "AMF 10.0.2.1:38412"},
		Steps: []measure.LadderStep{
			{Frame: 1, Time: at(1), To: 1, Text: "InitialUEMessage, Registration request"},
			{
				Frame: 4, Time: at(4), From: 1, Text: "DownlinkNASTransport, Registration reject (#7 5GS services not allowed)",
				Failed: true,
			},
			{Frame: 5, Time: at(5), To: 1, Text: "UEContextReleaseComplete"},
		},
	}})
}

func TestLaddersAreFewAndShort(t *testing.T) {
	check(t, "ladders of a crowd", len(laddersOf(t, crowd(20))), maxLadders)

	const failure = "gnb1>amf1 InitialUEMessage ran=1 nas=register:1\n amf1>gnb1 DownlinkNASTransport ran=1 nas=reject:7\n"
	check(t, "ladders of one failure, again and again", len(laddersOf(t, strings.Repeat(failure, 3))), 1)

	chatter := strings.Repeat("gnb1>amf1 UplinkNASTransport ran=1\n", 50)
	l := laddersOf(t, chatter+"amf1>gnb1 InitialContextSetupRequest ran=1\n"+chatter)[0]
	check(t, "rungs left out before", l.Before, 51-maxRungsBefore)
	check(t, "rungs", len(l.Steps), maxRungsBefore+maxRungsAfter)
	check(t, "rungs left out after", l.After, 50-maxRungsAfter)
	check(t, "the request is marked", l.Steps[maxRungsBefore-1].Failed, true)
}

// Messages in any order, with few ids between them, must each get a line, and each request must be counted once.
func TestAnyOrder(t *testing.T) {
	var lines []string
	for _, scenarios := range []map[string]string{following, pairing} {
		for _, scenario := range scenarios {
			lines = append(lines, strings.Split(strings.TrimSpace(scenario), "\n")...)
		}
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, " again") })
	slices.Sort(lines)
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		chosen := make([]string, 500)
		requests := 0.0
		for i := range chosen {
			chosen[i] = lines[random.IntN(len(lines))]
			if strings.Contains(chosen[i], "amf1>gnb1 InitialContextSetupRequest") ||
				strings.Contains(chosen[i], "amf1>gnb2 InitialContextSetupRequest") {
				requests++
			}
		}
		procedures := &Procedures{Ladders: true}
		r, _ := play(t, Options{Procedures: procedures, MaxUEs: int(seed)}, strings.Join(chosen, "\n"))
		for _, record := range procedures.Records(nil, "") {
			if record.Params.String() == "protocol=ngap procedure=InitialContextSetup" {
				requests -= record.Metrics[measure.Requests]
			}
		}
		check(t, fmt.Sprint("lines, uncounted and waiting requests for seed ", seed),
			[]int{len(r.text), int(requests), procedures.waiting}, []int{len(chosen), 0, 0})
	}
}
