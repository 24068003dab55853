package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/busyhour/busyhour/internal/measure"
	"github.com/busyhour/busyhour/internal/workload/httpload"
)

// httpLoadFlags are the flags of an HTTP load, for every command that runs one.
// A Clients, Duration or Warmup that is set before addTo is that flag's default.
type httpLoadFlags struct {
	httpload.Load
	common         settingFlags
	scenario, rows string
	data           []string
	tls            httpload.TLSFiles
	showFailure    bool

	isElsewhere func(path string) bool // if set, tells the files that only pods have
}

func (f *httpLoadFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVarP(&f.Clients, "clients", "c", cmp.Or(f.Clients, 10), "how many clients, each with one request at a time")
	flags.IntVarP(&f.Requests, "requests", "r", 0, "each client makes `N` requests of each step, in place of --duration")
	flags.DurationVarP(&f.Duration, "duration", "t", cmp.Or(f.Duration, 10*time.Second), "how long to measure")
	f.common.addTo(cmd, &f.Settings, "requests", "clients")
	flags.DurationVar(&f.Timeout, "timeout", 10*time.Second, "how long to wait for a whole reply")
	flags.IntVar(&f.Threads, "threads", 0, "event loops (default one for 32 clients, on up to half the cores)")

	flags.StringVarP(&f.Method, "request", "X", "", "the `method` (default GET, or POST with --data)")
	flags.StringArrayVarP(&f.Headers, "header", "H", nil, "add this `'Name: value'` to every request")
	flags.StringArrayVarP(&f.data, "data", "d", nil, "send this `text`, or the bytes of @FILE, as the body")
	flags.StringVar(&f.Expect, "expect", "", "the `statuses` that are right, such as 200,404 or 3xx (default 2xx and 304)")
	flags.StringVar(&f.scenario, "scenario", "", "take each client's set-up, steps and tear-down from this YAML `file`")

	flags.StringArrayVar(&f.Resolve, "resolve", nil, "connect to ADDRESS in place of the URL's host, as curl does: `HOST:PORT:ADDRESS`")
	flags.BoolVar(&f.HTTP2, "http2", false, "speak HTTP/2, with or without TLS")
	flags.IntVar(&f.Streams, "streams", 1, "with --http2, `N` clients share a connection")
	flags.StringVar(&f.tls.CACert, "cacert", "", "trust the certificate authorities in this PEM `file`")
	flags.StringVar(&f.tls.Cert, "cert", "", "show the client certificate in this PEM `file`")
	flags.StringVar(&f.tls.Key, "key", "", "the PEM `file` with the key of --cert")
	flags.BoolVarP(&f.tls.Insecure, "insecure", "k", false, "accept any certificate from the server")

	flags.StringVar(&f.rows, "rows", "", "write a CSV row for each request to this `file`")
	flags.BoolVar(&f.showFailure, "show-failure", false, "print the first request that fails and its reply, secrets and all, on standard error")
	markLocal(cmd, "rows", "show-failure")
	markFiles(cmd, "", "scenario", "cacert", "cert", "key")
	markFiles(cmd, "@", "data")

	cmd.MarkFlagsMutuallyExclusive("requests", "duration")
	for _, ofOneRequest := range []string{"request", "data", "expect"} {
		cmd.MarkFlagsMutuallyExclusive("scenario", ofOneRequest)
	}
}

// check reads the files that the flags name, and completes f.Load. With no url
// the target is `http serve`: the caller starts it and sets f.URL, and unless the
// flags say what to send, the scenario is the model one.
func (f *httpLoadFlags) check(cmd *cobra.Command, url string) (err error) {
	f.URL = cmp.Or(url, "http://127.0.0.1")
	if err := cmp.Or(f.checkNumbers(cmd), f.checkProtocol(cmd), f.checkRows(), f.checkShowFailure(), f.common.check(cmd)); err != nil {
		return err
	}
	switch {
	case f.scenario != "":
		f.Scenario, err = httpload.ReadScenario(f.scenario, f.Env, f.isElsewhere)
	case url == "" && f.Method == "" && f.data == nil && f.Expect == "":
		f.Scenario, err = httpload.Model()
	default:
		f.Body, err = readData(f.data)
	}
	if err != nil {
		return err
	}
	f.TLS, err = f.tls.Config()
	if err != nil {
		return err
	}
	if err := f.Check(); err != nil {
		return usageError{err}
	}
	return nil
}

func (f *httpLoadFlags) checkNumbers(cmd *cobra.Command) error {
	const mostClients = 1_000_000
	counts := []bound[int]{{"clients", f.Clients, 1, mostClients}, {"threads", f.Threads, 0, mostThreads}, {"streams", f.Streams, 1, mostClients}}
	if cmd.Flags().Changed("requests") {
		f.Duration = 0
		counts = append(counts, bound[int]{"requests", f.Requests, 1, math.MaxInt32})
	}
	return cmp.Or(checkBounds(counts...), checkBounds(bound[time.Duration]{"timeout", f.Timeout, time.Millisecond, longestWait}))
}

func (f *httpLoadFlags) checkProtocol(cmd *cobra.Command) error {
	switch {
	case cmd.Flags().Changed("streams") && !f.HTTP2:
		return usagef("--streams needs --http2")
	case f.tls.Key != "" && f.tls.Cert == "":
		return usagef("--key needs --cert")
	case f.tls != httpload.TLSFiles{} && !strings.HasPrefix(strings.ToLower(f.URL), "https://"):
		return usagef("--cacert, --cert and --insecure are for a URL that starts with https://")
	}
	return nil
}

// checkShowFailure sets OnFailure. A command may run many loads, and shows one failure in all.
func (f *httpLoadFlags) checkShowFailure() error {
	if !f.showFailure {
		return nil
	}
	if inSuite() {
		return usagef("--show-failure cannot go in a suite, which saves what a failed command printed; run the command by hand")
	}
	var first sync.Once
	f.OnFailure = func(exchange string) { first.Do(func() { fmt.Fprintln(stderr, exchange) }) }
	return nil
}

// checkRows keeps a slip of the hand from writing rows over a file that the load reads.
func (f *httpLoadFlags) checkRows() error {
	if f.rows == "-" {
		return usagef("--rows needs a file's name, since standard output has the result")
	}
	rows, err := os.Stat(f.rows)
	if err != nil || !rows.Mode().IsRegular() {
		return nil
	}
	inputs := []string{f.scenario, f.tls.CACert, f.tls.Cert, f.tls.Key}
	if f.scenario != "" {
		inputs = append(inputs, httpload.ScenarioNeeds(f.scenario).Files...)
	}
	for _, text := range f.data {
		if path, isFile := strings.CutPrefix(text, "@"); isFile {
			inputs = append(inputs, path)
		}
	}
	for _, path := range inputs {
		if input, err := os.Stat(path); err == nil && os.SameFile(input, rows) {
			return usagef("--rows would overwrite %s, which the load reads; choose another file", path)
		}
	}
	return nil
}

// readData joins the values of --data as curl does. A file is sent byte for byte.
func readData(data []string) (*httpload.Body, error) {
	if len(data) == 0 {
		return nil, nil
	}
	texts := make([]string, len(data))
	for i, text := range data {
		path, isFile := strings.CutPrefix(text, "@")
		texts[i] = text
		if !isFile {
			continue
		}
		read := httpload.ReadBodyFile
		if path == "-" {
			read = func(string) (*httpload.Body, error) { return httpload.ReadBody(os.Stdin, "standard input") }
		}
		body, err := read(path)
		if err != nil || len(data) == 1 {
			return body, err
		}
		texts[i] = strings.ReplaceAll(body.Text, "${", "$${")
	}
	return &httpload.Body{Text: strings.Join(texts, "&")}, nil
}

// run runs a load, which is f.Load or a changed copy, and writes its --rows.
func (f *httpLoadFlags) run(ctx context.Context, load httpload.Load) (measure.Record, error) {
	if f.rows == "" {
		return load.Run(ctx)
	}
	file, err := os.Create(f.rows)
	if err != nil {
		return measure.Record{}, err
	}
	load.Rows = file
	rec, err := load.Run(ctx)
	if unsaved := file.Close(); unsaved != nil {
		rec.Fail("the rows are not complete: %v", unsaved)
	}
	return rec, err
}
