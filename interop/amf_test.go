//go:build linux

package interop

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// amfPort agrees with testdata/gnbsim.yaml.
const amfPort = 38413

var amfAddress = fmt.Sprint("127.0.0.1:", amfPort)

// startAMF runs "busyhour ngap amf" for the test's subscribers, and captures its packets.
func startAMF(t *testing.T, c cipher, flags ...string) *process {
	t.Helper()
	capture(t, c)
	args := []string{"ngap", "amf", "--listen", amfAddress, "--key", key, "--opc", opc, "--slice", "1-" + sliceSD}
	amf := start(t, "busyhour", slices.Concat(args, flags)...)
	amf.awaitSCTP(t, amfPort)
	return amf
}

// stopAMF returns the AMF's output, which ends with its counts.
func stopAMF(t *testing.T, amf *process) string {
	t.Helper()
	check(t, amf.cmd.Process.Signal(syscall.SIGTERM))
	if status := amf.wait(t); status != 0 {
		t.Errorf("the AMF exited with %d", status)
	}
	return amf.output()
}

// TestCoreTester runs scenarios of Ella's core-tester against our AMF. It leaves out
// those that send user data, use Ella's own API, or expect what is merely Ella's choice.
func TestCoreTester(t *testing.T) {
	const homeKey = "c53c22208b61860b06c62e5406a7b330c2b577aab3cd7cd2d3fa33ef6b3df3f6"
	startAMF(t, nea2, "--imsi", testerIMSI, "--ues", "1", "--home-private-key", homeKey)
	for _, command := range []string{
		"gnb/ngap/setup_response",
		"gnb/ngap/setup_failure/unknown_plmn",
		"gnb/ngap/reset",
		"ue/registration_success",
		"ue/registration_success_profile_a --home-network-private-key " + homeKey,
		"ue/registration/periodic/signalling",
		"ue/authentication/wrong_key",
		"ue/context/release",
		"ue/service_request/data",
		"ue/deregistration",
	} {
		words := strings.Fields(command)
		t.Run(words[0], func(t *testing.T) { runTester(t, words...) })
	}
}

// runTester runs a scenario. The tester can fail by chance: some of its timeouts are
// only 200 ms, and it handles messages concurrently and so out of order. So it gets several tries.
func runTester(t *testing.T, scenario ...string) {
	t.Helper()
	const tries = 3
	args := slices.Concat([]string{"run"}, scenario, []string{"--ella-core-n2-address", amfAddress, "--gnb", "gnb,n2=127.0.0.1,n3=127.0.0.2"})
	for try := 1; try <= tries; try++ {
		stderr, err := run(t, "core-tester", args...)
		if err == nil {
			return
		}
		cause, _, _ := strings.Cut(stderr, "\nUsage:")
		t.Logf("try %d: %v\n%s", try, err, cause)
	}
	t.Errorf("core-tester failed %d times", tries)
}

// TestGnbsim has three UEs of gnbsim register, set up a session and deregister.
func TestGnbsim(t *testing.T) {
	amf := startAMF(t, nea0)
	gnbsim := start(t, "gnbsim", "--cfg", "testdata/gnbsim.yaml")
	// Read its verdict from its output. It exits ten seconds later, with a status that does not show the verdict.
	gnbsim.await(t, "its verdict", func() bool { return strings.Contains(gnbsim.output(), "Profile Status:") })
	for _, want := range []string{"Profile Status: PASS", "Passed: 3,"} {
		if !strings.Contains(gnbsim.output(), want) {
			t.Errorf("gnbsim did not say %q", want)
		}
	}
	const want = "3 registrations, 3 sessions, 0 service requests, 3 deregistrations, 0 refusals, 0 faults"
	if !strings.Contains(stopAMF(t, amf), want) {
		t.Errorf("the AMF did not say %q", want)
	}
}
