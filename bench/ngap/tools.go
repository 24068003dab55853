package main

import (
	_ "embed"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
)

// A tool is one way to have so many UEs register.
type tool struct {
	name    string
	ues     int
	command func(amf netip.AddrPort) ([]string, error)
}

// What the AMF and our load must agree on. gnbsim.yaml says the same.
var networkFlags = []string{"--transport", "tcp", "--plmn", "001-01", "--tac", "1", "--slice", "1-102030"}

// environment gives every program the test keys, and Go's collector at its defaults.
var environment = []string{
	network.EnvKey + "=" + network.TestKey, network.EnvOPc + "=" + network.TestOPc, network.EnvOP + "=",
	"GOGC=100", "GOMEMLIMIT=off",
}

func (b bench) ours(name string, ues int, flags ...string) tool {
	return tool{name, ues, func(amf netip.AddrPort) ([]string, error) {
		load := []string{b.busyhour, "ngap", "load", amf.String(), "--ues", strconv.Itoa(ues), "--suci", "null", "--json"}
		return slices.Concat(load, networkFlags, flags), nil
	}}
}

// metricsOf reads the record that our load printed.
func metricsOf(output []byte) (measure.Metrics, error) {
	record, err := measure.Parse(output)
	return record.Metrics, err
}

//go:embed gnbsim.yaml
var gnbsimConfig string

func (b bench) theirs(name string, ues int, inParallel bool) tool {
	return tool{name, ues, func(amf netip.AddrPort) ([]string, error) {
		values := map[string]any{"PORT": amf.Port(), "UES": ues, "PARALLEL": inParallel, "KEY": network.TestKey, "OPC": network.TestOPc}
		config := os.Expand(gnbsimConfig, func(name string) string { return fmt.Sprint(values[name]) })
		file := filepath.Join(b.dir, "gnbsim.yaml")
		return []string{b.gnbsim, "--cfg", file}, os.WriteFile(file, []byte(config), 0o666)
	}}
}
