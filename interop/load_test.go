//go:build linux

package interop

import (
	"cmp"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// ues is the number of UEs in a load. It is small because the guest is emulated.
const ues = 3

// TestLoad runs "busyhour ngap load" against Ella Core, which is slow to start and so is shared by the subtests.
func TestLoad(t *testing.T) {
	e := startElla(t)
	t.Run("network", e.testNetworkProcedures) // first, since it counts the messages in Ella's log
	t.Run("flows", e.testFlows)
	t.Run("SUCI", e.testSUCI)
	t.Run("resynchronisation", e.testResynchronisation)
	t.Run("scenario", e.testScenario)
	t.Run("refusals", e.testRefusals)
}

// A result is what a load prints with --json, and how it exited.
type result struct {
	Status, Reason string
	Metrics        map[string]float64
	exitCode       int
}

// loadArgs returns the arguments of a load that agrees with Ella, unless the flags say otherwise.
func loadArgs(t *testing.T, c cipher, firstIMSI string, flags ...string) []string {
	return slices.Concat([]string{
		"ngap", "load", ellaAddress, "--json", "--pcap", outFile(t, "."+string(c)+".pcap"),
		"--ues", strconv.Itoa(ues), "--imsi", firstIMSI, "--key", key, "--opc", opc, "--slice", "1-" + sliceSD,
	}, flags)
}

// load runs a load of new subscribers to its end.
func (e *ella) load(t *testing.T, c cipher, flags ...string) result {
	t.Helper()
	capture(t, c)
	return awaitResult(t, start(t, "busyhour", loadArgs(t, c, e.addSubscribers(t, ues), flags...)...))
}

// awaitResult waits for a load to end, and finds its record among its warnings and errors.
func awaitResult(t *testing.T, load *process) result {
	t.Helper()
	r := result{exitCode: load.wait(t)}
	for line := range strings.Lines(load.output()) {
		if strings.HasPrefix(line, "{") {
			check(t, json.Unmarshal([]byte(line), &r))
			return r
		}
	}
	t.Fatalf("the load exited with %d and gave no record", r.exitCode)
	return r
}

// wantSuccess checks that nothing failed, and that the core understood every message.
func (r result) wantSuccess(t *testing.T) {
	t.Helper()
	if r.exitCode != 0 || r.Status != "ok" {
		t.Errorf("the load exited with %d: %s", r.exitCode, r.Reason)
	}
	for _, metric := range []string{"errors", "error_indications", "left_registered"} {
		r.wantMetric(t, metric, 0)
	}
}

// wantFlow checks that every UE completed every step.
func (r result) wantFlow(t *testing.T, flow string) {
	t.Helper()
	r.wantSuccess(t)
	r.wantMetric(t, "ops", ues)
	counts := map[string]int{}
	for step := range strings.SplitSeq(flow, ",") {
		counts[step] += ues
	}
	for procedure, count := range counts {
		r.wantMetric(t, "step_"+procedure+"_ops", count)
	}
}

func (r result) wantMetric(t *testing.T, name string, want int) {
	t.Helper()
	if got := r.Metrics[name]; got != float64(want) {
		t.Errorf("%s is %v, want %d", name, got, want)
	}
}

func (e *ella) testFlows(t *testing.T) {
	flows := map[string]string{
		"default":         "register,session,idle,service,deregister",
		"no session":      "register,idle,service,idle,deregister",
		"session release": "register,session,release,session,release,idle,deregister",
		"periodic update": "register,session,idle,update,deregister",
		"reset":           "register,session,reset,service,deregister",
	}
	e.setCipher(t, nea0)
	for name, flow := range flows {
		t.Run(name, func(t *testing.T) { e.load(t, nea0, "--flow", flow, "--gnbs", "2").wantFlow(t, flow) })
	}
	t.Run("ciphered", func(t *testing.T) {
		const flow = "register,session,idle,service,reset,update,service,release,deregister"
		e.setCipher(t, nea2)
		e.load(t, nea2, "--flow", flow).wantFlow(t, flow)
	})
}

func (e *ella) testSUCI(t *testing.T) {
	e.setCipher(t, nea0)
	for scheme, curve := range map[string]ecdh.Curve{"A": ecdh.X25519(), "B": ecdh.P256()} {
		t.Run(scheme, func(t *testing.T) {
			const id, flow = 7, "register,deregister"
			private, public := newHomeKey(t, curve)
			e.call(t, http.MethodPost, "operator/home-network-keys", object{"keyIdentifier": id, "scheme": scheme, "privateKey": private})
			e.load(t, nea0, "--flow", flow, "--suci", strings.ToLower(scheme), "--home-key", public, "--home-key-id", strconv.Itoa(id)).wantFlow(t, flow)
		})
	}
}

// newHomeKey returns a home network's keys in hex. A public key of profile B is compressed, as cores show it.
func newHomeKey(t *testing.T, curve ecdh.Curve) (private, public string) {
	pair, err := curve.GenerateKey(rand.Reader)
	check(t, err)
	point := pair.PublicKey().Bytes()
	if curve == ecdh.P256() {
		x, y := point[1:33], point[33:]
		point = append([]byte{2 + y[len(y)-1]&1}, x...)
	}
	return hex.EncodeToString(pair.Bytes()), hex.EncodeToString(point)
}

func (e *ella) testResynchronisation(t *testing.T) {
	const flow = "register,deregister,register,deregister"
	e.setCipher(t, nea0)
	r := e.load(t, nea0, "--flow", flow, "--sqn", "000000100000")
	r.wantFlow(t, flow)
	r.wantMetric(t, "resynchronisations", ues) // the second registration needs none
}

// testNetworkProcedures has Ella modify the sessions of UEs that hold, and then
// release them because their slice has gone. Ctrl-C then deregisters the UEs.
//
// Paging is missing, because this release of Ella cannot page. It takes a packet for an
// idle UE as far as its AMF, which then logs "ue has no active NAS connection".
func (e *ella) testNetworkProcedures(t *testing.T) {
	e.setCipher(t, nea0)
	capture(t, nea0)
	load := start(t, "busyhour", loadArgs(t, nea0, e.addSubscribers(t, ues), "--flow", "register,session,hold:1h,deregister")...)
	await := func(messageType string, count int) {
		load.await(t, "Ella logged "+messageType, func() bool { return e.count(t, messageType) >= count })
	}

	await("PDUSessionResourceSetupResponse", ues)
	e.call(t, http.MethodPut, "policies/default", object{
		"profile_name": "default", "slice_name": "default", "data_network_name": "internet",
		"session_ambr_uplink": "50 Mbps", "session_ambr_downlink": "50 Mbps", "var5qi": 8, "arp": 2,
	})
	await("PDUSessionResourceModifyResponse", ues)
	e.setSlice(t, "000001")
	defer e.setSlice(t, sliceSD)
	await("PDUSessionResourceReleaseResponse", ues)
	check(t, load.cmd.Process.Signal(os.Interrupt))

	r := awaitResult(t, load)
	r.wantMetric(t, "session_modifications", ues)
	r.wantMetric(t, "network_session_releases", ues)
	r.wantMetric(t, "deregistered_unmeasured", ues)
	r.wantMetric(t, "left_registered", 0)
}

// testScenario runs several flows at once, at a rate.
func (e *ella) testScenario(t *testing.T) {
	const count = 12
	e.setCipher(t, nea2)
	r := e.load(t, nea2, "--scenario", "testdata/scenario.yaml", "--ues", strconv.Itoa(count), "--imsi", e.addSubscribers(t, count), "--gnbs", "4")
	r.wantSuccess(t)
	r.wantMetric(t, "ops", count)
	r.wantMetric(t, "step_deregister_ops", count)
}

func (e *ella) testRefusals(t *testing.T) {
	for _, c := range []struct {
		name        string
		flags       []string
		cipher      cipher // the one that Ella insists on; NEA0 by default
		cause, hint string
	}{
		{name: "key", flags: []string{"--key", strings.Repeat("11", 16)}, cause: "#20", hint: "--key"},
		{name: "subscriber", flags: []string{"--imsi", "001019999999990"}, cause: "#9", hint: "--imsi"},
		{name: "PLMN", flags: []string{"--plmn", "99970", "--imsi", "999700000000001"}, cause: "unknown-PLMN", hint: "--plmn"},
		{name: "TAC", flags: []string{"--tac", "2"}, cause: "NG Setup Failure", hint: "--tac"},
		{name: "slice", flags: []string{"--slice", "2"}, cause: "slice", hint: "--slice"},
		{name: "DNN", flags: []string{"--dnn", "nowhere"}, cause: "#70", hint: "--dnn"},
		// Ella does not say which algorithm it wants.
		{name: "algorithm", cipher: "NEA1", cause: "#111", hint: "algorithm"},
	} {
		t.Run(c.name, func(t *testing.T) {
			e.setCipher(t, cmp.Or(c.cipher, nea0))
			r := e.load(t, nea0, c.flags...)
			t.Log(r.Reason)
			if r.exitCode != 1 || !strings.Contains(r.Reason, c.cause) || !strings.Contains(r.Reason, c.hint) {
				t.Errorf("the load exited with %d, and should exit with 1 and name %q and %q", r.exitCode, c.cause, c.hint)
			}
			r.wantMetric(t, "ops", 0)
		})
	}
}
