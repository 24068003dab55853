package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A tool is a load generator, run as its own manual has it.
type tool struct {
	name, program string
	stallOnly     bool
	command       func(job) (args []string, script string)
	read          func(j job, stdout []byte) (claim, error)
}

// The files of a tool, in the job's folder.
const scriptFile, outputFile = "script", "output"

func allTools(busyhour string) []tool {
	return []tool{
		{"busyhour", busyhour, false, busyhourCommand, readBusyhour},
		{"wrk", "wrk", false, wrkCommand, readWrk},
		{"vegeta", "vegeta", false, vegetaCommand("-max-workers"), readVegeta},
		// With no limit on its workers, the wait for a connection counts in its latencies.
		{"vegeta -max-connections", "vegeta", true, vegetaCommand("-max-connections"), readVegeta},
		{"k6", "k6", false, k6Command, readK6},
	}
}

func words(format string, args ...any) []string { return strings.Fields(fmt.Sprintf(format, args...)) }

func busyhourCommand(j job) ([]string, string) {
	return words("http load %s -c %d -t %v --rate %d --json", j.url, connections, j.duration, j.rate), ""
}

func readBusyhour(_ job, stdout []byte) (claim, error) {
	var record struct{ Metrics map[string]float64 }
	err := json.Unmarshal(stdout, &record)
	return claim{int64(record.Metrics["requests"]), time.Duration(record.Metrics["latency_p99_ns"])}, err
}

// wrk has no rate. The nearest is a pause on each connection, as in its own delay.lua.
func wrkCommand(j job) ([]string, string) {
	args := words("-t 1 -c %d -d %.0f --latency %s", connections, j.duration.Seconds(), j.url)
	if j.rate == 0 {
		return args, ""
	}
	return append(args, "-s", scriptFile), fmt.Sprintf("function delay() return %d end", 1000*connections/j.rate)
}

var wrkReport = regexp.MustCompile(`(?s)\s99%\s+(\S+).*?(\d+) requests in`)

func readWrk(_ job, stdout []byte) (claim, error) {
	match := wrkReport.FindStringSubmatch(string(stdout))
	if match == nil || strings.Contains(string(stdout), "Non-2xx") {
		return claim{}, errors.New("there is no report of a clean run")
	}
	requests, _ := strconv.ParseInt(match[2], 10, 64)
	p99, err := time.ParseDuration(match[1])
	return claim{requests, p99}, err
}

func vegetaCommand(bound string) func(job) ([]string, string) {
	return func(j job) ([]string, string) {
		args := words("attack -targets %s -output %s -rate %d -duration %v %s %d",
			scriptFile, outputFile, j.rate, j.duration, bound, connections)
		return args, "GET " + j.url + "\n"
	}
}

// vegeta's report is a second process, which is not charged to it.
func readVegeta(j job, _ []byte) (claim, error) {
	text, err := exec.Command("vegeta", "report", "-type", "json", filepath.Join(j.dir, outputFile)).Output()
	if err != nil {
		return claim{}, err
	}
	var report struct {
		Requests  int64
		Latencies map[string]time.Duration
	}
	err = json.Unmarshal(text, &report)
	return claim{report.Requests, report.Latencies["99th"]}, err
}

func k6Command(j job) ([]string, string) {
	executor := fmt.Sprintf(`executor: "constant-vus", vus: %d`, connections)
	if j.rate > 0 {
		executor = fmt.Sprintf(`executor: "constant-arrival-rate", rate: %d, preAllocatedVUs: %d`, j.rate, connections)
	}
	args := words("run --quiet --no-usage-report --address= --summary-export %s ./%s", outputFile, scriptFile)
	return args, fmt.Sprintf(`import http from "k6/http";
export const options = {discardResponseBodies: true, summaryTrendStats: ["p(99)"], scenarios: {load: {%s, duration: "%v"}}};
export default function () { http.get(%q); }
`, executor, j.duration, j.url)
}

func readK6(j job, _ []byte) (claim, error) {
	text, err := os.ReadFile(filepath.Join(j.dir, outputFile))
	if err != nil {
		return claim{}, err
	}
	var summary struct{ Metrics map[string]map[string]float64 }
	err = json.Unmarshal(text, &summary)
	requests := summary.Metrics["http_reqs"]["count"]
	p99Milliseconds := summary.Metrics["http_req_duration"]["p(99)"]
	return claim{int64(requests), time.Duration(p99Milliseconds * 1e6)}, err
}
