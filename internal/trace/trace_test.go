package trace

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
)

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func mentions(lines []string, text string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, text) })
}

// In these, imsi-001 is short for imsi-001010000000001.
var following = map[string]string{
	"gNBs with the same ids": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1         | imsi-001
		gnb2>amf1 InitialUEMessage ran=1 nas=register:2         | imsi-002
		amf1>gnb2 DownlinkNASTransport ran=1 core=7             | imsi-002
		amf1>gnb1 DownlinkNASTransport ran=1 core=8             | imsi-001
		amf1>gnb2 UEContextReleaseCommand core=7                | imsi-002`,
	"named only when asked": `
		gnb1>amf1 InitialUEMessage ran=1 nas=registerByGUTI:9   | imsi-001
		gnb1>amf1 NGSetupResponse                               | -
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=identify | imsi-001
		gnb1>amf1 UplinkNASTransport ran=1 core=1 nas=identity:1 | imsi-001`,
	"a concealed identity": `
		gnb1>amf1 InitialUEMessage ran=1 nas=concealed:1        | suci-0-001-01-0-1-1-abcdef0010
		amf1>gnb1 DownlinkNASTransport ran=1 core=1             | suci-0-001-01-0-1-1-abcdef0010`,
	"ids used again after a release, and without one": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1         | imsi-001
		amf1>gnb1 UEContextReleaseCommand ran=1 core=1          | imsi-001
		gnb1>amf1 UEContextReleaseComplete ran=1 core=1         | imsi-001
		gnb1>amf1 ErrorIndication ran=1 core=1                  | imsi-001
		gnb1>amf1 InitialUEMessage ran=1 nas=register:2         | imsi-002
		amf1>gnb1 DownlinkNASTransport ran=1 core=1             | imsi-002
		gnb1>amf1 InitialUEMessage ran=1 nas=register:3         | imsi-003
		amf1>gnb1 DownlinkNASTransport ran=1 core=1             | imsi-003
		gnb1>amf1 UEContextReleaseComplete ran=1 core=1         | imsi-003
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 +60s        | ue-1`,
	"the core releases a UE whose RAN id is another's by now": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1         | imsi-001
		amf1>gnb1 DownlinkNASTransport ran=1 core=1             | imsi-001
		gnb1>amf1 InitialUEMessage ran=1 nas=register:2         | imsi-002
		amf1>gnb1 UEContextReleaseCommand ran=1 core=1          | imsi-001
		gnb1>amf1 UEContextReleaseComplete ran=1 core=1         | imsi-001
		amf1>gnb1 DownlinkNASTransport ran=1 core=2             | imsi-002`,
	"resets": `
		gnb1>amf1 UplinkNASTransport ran=1 core=1               | ue-1
		gnb1>amf1 UplinkNASTransport ran=2 core=2               | ue-2
		gnb2>amf1 UplinkNASTransport ran=1 core=3               | ue-3
		amf1>gnb1 NGReset reset=1                               | -
		gnb1>amf1 UplinkNASTransport ran=1 core=4               | ue-4
		gnb1>amf1 UplinkNASTransport ran=2 core=2               | ue-2
		gnb1>amf1 NGReset                                       | -
		gnb1>amf1 UplinkNASTransport ran=2 core=2               | ue-5
		gnb2>amf1 UplinkNASTransport ran=1 core=3               | ue-3
		gnb2>amf1 NGSetupRequest                                | -
		gnb2>amf1 UplinkNASTransport ran=1 core=3               | ue-6`,
	"the core's id changes": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1         | imsi-001
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 newCore=2   | imsi-001
		amf1>gnb1 DownlinkNASTransport core=2                   | imsi-001
		amf1>gnb1 DownlinkNASTransport ran=1 core=3             | imsi-001
		gnb1>amf1 ErrorIndication ran=1 core=99                 | imsi-001
		amf1>gnb1 UEContextReleaseCommand core=3                | imsi-001
		amf1>gnb1 UEContextReleaseCommand core=1                | ue-1`,
	"several addresses, and a chunk sent again": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1         | imsi-001
		gnb1b>amf1b InitialUEMessage ran=1 nas=register:1 again
		amf1>gnb1 DownlinkNASTransport ran=1 core=1             | imsi-001
		gnb1b>amf1b UplinkNASTransport ran=1 core=1             | imsi-001
		amf1b>gnb1 DownlinkNASTransport ran=1 core=1            | imsi-001
		gnb2>amf1b UplinkNASTransport ran=1 core=1              | ue-1`,
	"handovers that overlap": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1         | imsi-001
		gnb1>amf1 InitialUEMessage ran=2 nas=register:2         | imsi-002
		gnb1>amf1 HandoverRequired ran=1 core=1 container=aa    | imsi-001
		gnb1>amf1 HandoverRequired ran=2 core=2 container=bb    | imsi-002
		amf1>gnb2 HandoverRequest core=12 container=bb          | imsi-002
		amf1>gnb2 HandoverRequest core=11 container=aa          | imsi-001
		gnb2>amf1 HandoverRequestAcknowledge ran=2 core=11      | imsi-001
		amf1>gnb1 UEContextReleaseCommand core=1                | imsi-001
		amf1>gnb2 DownlinkNASTransport ran=2 core=11            | imsi-001`,
	"a handover within a gNB, under one core id": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1         | imsi-001
		gnb1>amf1 HandoverRequired ran=1 core=1 container=aa    | imsi-001
		amf1>gnb1 HandoverRequest core=1 container=cc           | imsi-001
		gnb1>amf1 HandoverRequestAcknowledge ran=5 core=1       | imsi-001
		gnb1>amf1 UEContextReleaseComplete ran=1 core=1         | imsi-001
		amf1>gnb1 DownlinkNASTransport ran=5 core=1 +60s        | imsi-001`,
	"a path switch, among AMFs with the same ids": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1         | imsi-001
		amf1>gnb1 DownlinkNASTransport ran=1 core=1             | imsi-001
		gnb1>amf2 InitialUEMessage ran=2 nas=register:2         | imsi-002
		amf2>gnb1 DownlinkNASTransport ran=2 core=1             | imsi-002
		gnb2>amf1 PathSwitchRequest ran=9 core=1                | imsi-001
		amf1>gnb2 PathSwitchRequestAcknowledge ran=9 core=6     | imsi-001
		amf1>gnb2 UEContextReleaseCommand core=6                | imsi-001`,
	"a path switch after a handover that was cancelled": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1         | imsi-001
		gnb1>amf1 HandoverRequired ran=1 core=1 container=aa    | imsi-001
		amf1>gnb2 HandoverRequest core=1 container=aa           | imsi-001
		gnb2>amf1 HandoverRequestAcknowledge ran=5 core=1       | imsi-001
		gnb2>amf1 UEContextReleaseComplete ran=5 core=1         | imsi-001
		gnb3>amf1 PathSwitchRequest ran=9 core=1                | imsi-001`,
	"a path switch frees the source's ids": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1         | imsi-001
		amf1>gnb1 DownlinkNASTransport ran=1 core=1             | imsi-001
		gnb2>amf1 PathSwitchRequest ran=9 core=1                | imsi-001
		amf1>gnb2 PathSwitchRequestAcknowledge ran=9 core=1     | imsi-001
		gnb1>amf1 UplinkNASTransport ran=1 core=2 +60s          | ue-1`,
	"coming back by a TMSI": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1         | imsi-001
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=accept:77 | imsi-001
		gnb1>amf1 UEContextReleaseComplete ran=1 core=1         | imsi-001
		amf1>gnb2 Paging tmsi=77                                | imsi-001
		amf1>gnb2 Paging tmsi=78                                | ue-1
		gnb2>amf1 InitialUEMessage ran=1 nas=service:77         | imsi-001
		gnb2>amf1 InitialUEMessage ran=2 tmsi=78                | ue-1
		gnb2>amf1 InitialUEMessage ran=3 nas=registerByGUTI:77  | imsi-001`,
	"a TMSI that has gone to another": `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1         | imsi-001
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=accept:77 | imsi-001
		gnb1>amf1 InitialUEMessage ran=2 nas=registerByGUTI:77  | imsi-002
		gnb1>amf1 UplinkNASTransport ran=2 core=2 nas=identity:2 | imsi-002
		amf1>gnb1 DownlinkNASTransport ran=2 core=2 nas=accept:77 | imsi-002
		amf1>gnb1 Paging tmsi=77                                | imsi-002
		amf1>gnb1 DownlinkNASTransport ran=1 core=1             | imsi-001`,
	"EPS": `
		enb1>mme1 InitialUEMessage ran=1 nas=attach:1           | imsi-001
		mme1>enb1 DownlinkNASTransport ran=1 core=0 nas=newGUTI:5 | imsi-001
		mme1>enb1 UEContextReleaseCommand core=0                | imsi-001
		mme1>enb1 Paging imsi=00010100000000f1                  | imsi-001`,
	"F1 beside NG": `
		du1>cu1 InitialULRRCMessageTransfer ran=4               | imsi-001
		du1>cu1 ULRRCMessageTransfer ran=4 core=3 rrc=registerByGUTI:9 | imsi-001
		gnb1>amf1 InitialUEMessage ran=1 nas=registerByGUTI:9   | imsi-001
		gnb1>amf1 UplinkNASTransport ran=1 core=1 nas=identity:1 | imsi-001
		cu1>du2 UEContextSetupRequest core=3                    | imsi-001
		du2>cu1 UEContextSetupResponse ran=8 core=3             | imsi-001
		du2>cu1 InitialULRRCMessageTransfer ran=9               | imsi-001
		cu1>du2 DLRRCMessageTransfer ran=9 core=5 oldRAN=8      | imsi-001`,
}

func TestFollowing(t *testing.T) {
	for name, scenario := range following {
		t.Run(name, func(t *testing.T) {
			r, want := play(t, Options{}, scenario)
			check(t, "UEs", r.ues, want)
			check(t, "faults", r.badInputs, nil)
			if mentions(r.warnings, "warning") {
				t.Errorf("warnings: %q", r.warnings)
			}
		})
	}
}

func TestMadeUpTagsDoNotJoinAssociations(t *testing.T) {
	for _, tag := range []uint32{1, 0x12345678} {
		capture, want := captureOf(`
			gnb1>amf1 UplinkNASTransport ran=1 core=1   | ue-1
			amf1>gnb1 DownlinkNASTransport ran=1 core=1 | ue-1
			gnb2>amf1 UplinkNASTransport ran=1 core=1   | ue-2`, tag)
		check(t, "UEs", record(Options{}, save(t, capture)).ues, want)
	}
}

func TestContents(t *testing.T) {
	r, want := play(t, Options{}, `
		gnb1>amf1 NGSetupRequest name=east                           | NGSetupRequest "east"
		amf1>gnb1 DownlinkNASTransport ran=1 nas=reject:7            | DownlinkNASTransport, Registration reject (#7 5GS services not allowed)
		amf1>gnb1 DownlinkNASTransport ran=1 nas=noSession:1         | DownlinkNASTransport, DL NAS transport, PDU session establishment reject (#27 Missing or unknown DNN)
		amf1>gnb1 UEContextReleaseCommand ran=1 cause=lost           | UEContextReleaseCommand (radio: lost)
		gnb1>amf1 PDUSessionResourceSetupResponse ran=1 failed=5     | PDUSessionResourceSetupResponse (radio: busy)
		amf1>gnb1 DownlinkNASTransport ran=1 nas=secure:0            | DownlinkNASTransport, Security mode command
		amf1>gnb1 DownlinkNASTransport ran=2 nas=secure:2            | DownlinkNASTransport, Security mode command
		gnb1>amf1 UplinkNASTransport ran=1 nas=protected             | UplinkNASTransport, Registration complete
		gnb1>amf1 UplinkNASTransport ran=2 nas=protected             | UplinkNASTransport, ciphered NAS
		gnb1>amf1 UplinkNASTransport ran=3 nas=short                 | UplinkNASTransport, malformed NAS [faulty]
		enb1>mme1 InitialUEMessage ran=1 nas=attach:1                | InitialUEMessage, Attach request, PDN connectivity request
		cu1>du1 DLRRCMessageTransfer ran=1 rrc=challenge             | DLRRCMessageTransfer, DLInformationTransfer, Authentication request
		cu1>du1 DLRRCMessageTransfer ran=1 noise=0002c0ffee12345678  | DLRRCMessageTransfer, ciphered RRC
		gnb1>amf1 00c80100                                           | unknown-procedure-200
		gnb1>amf1 000a7f00                                           | UplinkNASTransport [broken]
		gnb1>amf1 00                                                 | undecodable [broken]
		gnb1>amf1 InitialUEMessage ran=4 nas=serviceInFull           | InitialUEMessage, Service request`)
	check(t, "contents", r.contents, want)
	if len(r.badInputs) != 2 || !strings.Contains(r.badInputs[1], "frame 16: ") ||
		!mentions(r.warnings, "frame 10: warning: NAS message") {
		t.Errorf("faults %q, warnings %q", r.badInputs, r.warnings)
	}
}

func TestLines(t *testing.T) {
	r, _ := play(t, Options{}, `
		amf1>gnb1 DownlinkNASTransport ran=1 nas=reject:7
		enb1>mme1 InitialUEMessage ran=1 nas=serviceEPS
		peer1>peer2 HandoverRequest cause=busy`)
	check(t, "text", r.text[0], "     1 00:00:00.010000 AMF 10.0.2.1:38412 > gNB 10.0.1.1:50000        ue-1                  "+
		"ngap DownlinkNASTransport, Registration reject (#7 5GS services not allowed)")
	check(t, "JSON", r.json, []string{
		`{"frame":1,"time":"1970-01-01T00:00:00.01Z","src":"10.0.2.1:38412","dst":"10.0.1.1:50000","protocol":"ngap","message":"DownlinkNASTransport",` +
			`"ue":"ue-1","nas":[{"type":68,"name":"Registration reject","cause":7,"cause_name":"5GS services not allowed"}]}`,
		`{"frame":2,"time":"1970-01-01T00:00:00.02Z","src":"10.0.3.1:50000","dst":"10.0.4.1:36412","protocol":"s1ap","message":"InitialUEMessage",` +
			`"ue":"ue-2","nas":[{"type":null,"name":"Service request","cause":null}]}`,
		`{"frame":3,"time":"1970-01-01T00:00:00.03Z","src":"10.0.7.1:36422","dst":"10.0.7.2:36422","protocol":"x2ap","message":"HandoverRequest",` +
			`"ue":null,"nas":[],"cause":"radio: busy"}`,
	})
}

// checkLines fails unless each line is plain text on one line, and its JSON is valid.
func checkLines(t *testing.T, r *recording) {
	t.Helper()
	for i, text := range r.text {
		if strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsPrint(c) }) || !json.Valid([]byte(r.json[i])) {
			t.Errorf("line %q, or %s", text, r.json[i])
		}
	}
}

func TestTextFromTheWireStaysText(t *testing.T) {
	nasPDUs["nai"] = fmt.Sprintf("7e004179000711%x", "a\"\x1b\n@b")
	r, _ := play(t, Options{}, `
		gnb1>amf1 NGSetupRequest name=\u001b[2J\n\"\u202e
		gnb1>amf1 InitialUEMessage ran=1 nas=nai`)
	checkLines(t, r)
	if r.contents[0] != `NGSetupRequest "\x1b[2J\n\"\u202e"` || !strings.HasPrefix(r.ues[1], `nai-a"`) {
		t.Errorf("got %q", r.text)
	}
}

func TestOneUE(t *testing.T) {
	const scenario = `
		gnb1>amf1 InitialUEMessage ran=1 nas=registerByGUTI:9
		gnb1>amf1 InitialUEMessage ran=2 nas=register:2
		gnb1>amf1 UplinkNASTransport ran=3 core=3
		gnb1>amf1 UplinkNASTransport ran=1 core=1 nas=identity:1
		amf1>gnb1 NGReset reset=1
		gnb1>amf1 UplinkNASTransport ran=3 core=3 nas=identity:3`
	for given, want := range map[string][]string{
		"001010000000001":                   {"imsi-001", "imsi-001", "-"},
		"IMSI-001010000000002":              {"imsi-002"},
		"suci-0-001-01-0000-0-0-0000000002": {"imsi-002"},
		"ue-1":                              {"ue-1", "imsi-003"},
		"1":                                 {"ue-1", "imsi-003"},
	} {
		r, _ := play(t, Options{UE: given}, scenario)
		check(t, given, r.ues, want)
		check(t, "warnings", r.warnings, nil)
	}

	r, _ := play(t, Options{UE: "001010000000003"}, scenario)
	check(t, "a UE that is named late", r.contents, []string{"UplinkNASTransport, Identity response [was ue-1]"})
	if !mentions(r.warnings, "give --ue ue-1") {
		t.Errorf("warnings: %q", r.warnings)
	}
	r, _ = play(t, Options{UE: "12345"}, scenario)
	if r.err == nil || !strings.Contains(r.err.Error(), "imsi-001010000000001, imsi-001010000000002, ue-1") {
		t.Errorf("for no such UE: %v", r.err)
	}
}

func TestFilesAreMergedByTime(t *testing.T) {
	var files []string
	for _, scenario := range []string{
		"amf1>gnb1 UEContextReleaseCommand core=1 @9s",
		"gnb1>amf1 InitialUEMessage ran=1 nas=register:1 @2s\n amf1>gnb1 DownlinkNASTransport ran=1 core=1 @3s",
		"du1>cu1 ULRRCMessageTransfer ran=1 rrc=register:1 @1s\n cu1>du1 DLRRCMessageTransfer ran=1 @4s",
	} {
		capture, _ := captureOf(scenario, 0)
		files = append(files, save(t, capture))
	}
	r := record(Options{}, append(files, "absent.pcap", save(t, []byte("0011\n")))...)
	var names []string
	for _, text := range r.contents {
		names = append(names, strings.Split(text, ",")[0])
	}
	check(t, "order", names, []string{
		"ULRRCMessageTransfer", "InitialUEMessage", "DownlinkNASTransport", "DLRRCMessageTransfer", "UEContextReleaseCommand",
	})
	check(t, "UEs", slices.Compact(r.ues), []string{"imsi-001"})
	if len(r.badInputs) != 2 || !strings.HasPrefix(r.text[0], files[2]+":") || !strings.Contains(r.json[0], `"file":`) {
		t.Errorf("faults %q, first line %s", r.badInputs, r.text[0])
	}
}

func TestAMessageInTwoFilesIsReadOnce(t *testing.T) {
	// The same octets under another TSN are another message.
	const scenario = `
		gnb1>amf1 InitialUEMessage ran=1 nas=register:1 @%s
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=identify
		amf1>gnb1 DownlinkNASTransport ran=1 core=1 nas=identify`
	file := func(start, more string) string {
		capture, _ := captureOf(fmt.Sprintf(scenario, start)+more, 0)
		return save(t, capture)
	}
	atRAN := file("1s", "")
	r := record(Options{}, atRAN, file("1.5s", "\n gnb2>amf1 NGSetupRequest"))
	check(t, "both ends", r.ues, []string{"imsi-001", "imsi-001", "imsi-001", "-"})
	if !mentions(r.warnings, "another file had too, 3 in all") {
		t.Errorf("warnings: %q", r.warnings)
	}
	check(t, "a replay an hour later", len(record(Options{}, atRAN, file("1h", "")).ues), 6)
}

// crowd is a scenario of UEs that each register, and then are heard of no more.
func crowd(ues int) string {
	var scenario strings.Builder
	for i := range ues {
		fmt.Fprintf(&scenario, "gnb1>amf1 InitialUEMessage ran=%d nas=register:%[1]d\n", i)
		fmt.Fprintf(&scenario, "amf1>gnb1 DownlinkNASTransport ran=%d core=%[1]d nas=accept:%[1]d\n", i)
		fmt.Fprintf(&scenario, "amf1>gnb1 InitialContextSetupRequest ran=%d core=%[1]d\n", i)
	}
	return scenario.String()
}

func TestMemoryIsBounded(t *testing.T) {
	const limit, ues = 10, 300
	capture, _ := captureOf(crowd(ues), 0)
	r, procedures := new(recording), new(Procedures)
	tr := newTracer(Options{Specs: toy(), MaxUEs: limit, Procedures: procedures}, r)
	tr.follow(t.Context(), []string{save(t, capture)})
	link := tr.links.byUse.Front().Value.(*link)
	sizes := []int{
		tr.connections.open.Len(), len(tr.connections.atCore), len(link.connections[atRAN]), len(link.connections[atCore]),
		tr.ues.byUse.Len(), len(tr.ues.byName), len(tr.ues.byTMSI), procedures.waiting,
	}
	check(t, "sizes", slices.Compact(sizes), []int{limit})
	if err := tr.finish(); err != nil || !mentions(r.warnings, "the 290 UEs that had been quiet") {
		t.Errorf("%v, warnings %q", err, r.warnings)
	}
	check(t, "procedures", summarize(procedures), []string{
		"nas/ngap Registration: 300 ok, 10ms", "ngap InitialContextSetup: 300 unanswered",
	})
}

func TestManyProblemsAreCounted(t *testing.T) {
	r, _ := play(t, Options{}, strings.Repeat("gnb1>amf1 UplinkNASTransport ran=1 nas=short\n", maxWarnings+7))
	if len(r.warnings) != maxWarnings+1 || !strings.Contains(r.warnings[maxWarnings], " 7 more problems") {
		t.Errorf("%d warnings, the last %q", len(r.warnings), r.warnings[len(r.warnings)-1])
	}
}

// closingOutput ends a live input once its message has been shown.
type closingOutput struct {
	recording
	input io.Closer
}

func (o *closingOutput) Message(m *Message) error {
	defer o.input.Close()
	return o.recording.Message(m)
}

func TestAHeldMessageIsShownWhileAPipeIsQuiet(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	stdin := os.Stdin
	os.Stdin = reader
	defer func() { os.Stdin = stdin }()

	capture, want := captureOf("gnb1>amf1 InitialUEMessage ran=1 nas=registerByGUTI:9 | ue-1", 0)
	must(writer.Write(capture))
	out := &closingOutput{input: writer}
	tr := newTracer(Options{Specs: toy()}, out)
	tr.quietTimeout = 10 * time.Millisecond
	tr.follow(t.Context(), nil)
	if err := tr.finish(); err != nil {
		t.Fatal(err)
	}
	check(t, "UEs", out.ues, want)
}

func FuzzTrace(f *testing.F) {
	for _, scenarios := range []map[string]string{following, pairing} {
		for _, scenario := range scenarios {
			capture, _ := captureOf(scenario, 0)
			f.Add(capture)
		}
	}
	f.Fuzz(func(t *testing.T, capture []byte) {
		procedures := &Procedures{Ladders: true}
		checkLines(t, record(Options{MaxUEs: 3, Procedures: procedures}, save(t, capture)))
		procedures.Records(nil, "")
		if procedures.waiting != 0 {
			t.Errorf("%d requests were never counted", procedures.waiting)
		}
	})
}
