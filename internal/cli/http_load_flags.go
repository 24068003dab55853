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
// To change the default of --clients, --duration or --warmup, set its field before calling addTo.
type httpLoadFlags struct {
	httpload.Load
	common         settingFlags
	scenario, rows string
	data           []string
	tls            httpload.TLSFiles
	showFailure    bool

	isElsewhere func(path string) bool // if set, reports whether a file exists only in the pods
}

func (f *httpLoadFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVarP(&f.Clients, "clients", "c", cmp.Or(f.Clients, 10), "the number of clients; each makes one request at a time")
	flags.IntVarP(&f.Requests, "requests", "r", 0, "each client makes `N` requests of each step, in place of --duration")
	flags.DurationVarP(&f.Duration, "duration", "t", cmp.Or(f.Duration, 10*time.Second), "how long to measure")
	f.common.addTo(cmd, &f.Settings, "requests", "clients")
	flags.DurationVar(&f.Timeout, "timeout", 10*time.Second, "how long to wait for a whole reply")
	flags.IntVar(&f.Threads, "threads", 0, "the number of event loops (default one per 32 clients, up to half the cores)")

	flags.StringVarP(&f.Method, "request", "X", "", "the HTTP `method` (default GET, or POST with --data)")
	flags.StringArrayVarP(&f.Headers, "header", "H", nil, "add the header `'Name: value'` to every request (repeatable)")
	flags.StringArrayVarP(&f.data, "data", "d", nil, "send this `text`, or the bytes of @FILE, as the body")
	flags.StringVar(&f.Expect, "expect", "", "the `statuses` that count as success, such as 200,404 or 3xx (default 2xx and 304)")
	flags.StringVar(&f.scenario, "scenario", "", "take each client's set-up, steps and tear-down from this YAML `file`")

	flags.StringArrayVar(&f.Resolve, "resolve", nil,
		"with `HOST:PORT:ADDRESS`, connect to ADDRESS in place of that host, as curl does")
	flags.BoolVar(&f.HTTP2, "http2", false, "speak HTTP/2, with or without TLS")
	flags.IntVar(&f.Streams, "streams", 1, "with --http2, `N` clients share a connection")
	flags.StringVar(&f.tls.CACert, "cacert", "", "trust the certificate authorities in this PEM `file`")
	flags.StringVar(&f.tls.Cert, "cert", "", "present the client certificate in this PEM `file`")
	flags.StringVar(&f.tls.Key, "key", "", "the PEM `file` with the key of --cert")
	flags.BoolVarP(&f.tls.Insecure, "insecure", "k", false, "accept any certificate from the server")

	flags.StringVar(&f.rows, "rows", "", "write a CSV row for each request to this `file`")
	flags.BoolVar(&f.showFailure, "show-failure", false,
		"print the first failed request and its reply on standard error, including any secrets")

	setGroup(cmd, requestGroup, "request", "header", "data", "expect", "scenario")
	setGroup(cmd, connectionGroup, "resolve", "http2", "streams", "cacert", "cert", "key", "insecure")
	setGroup(cmd, outputGroup, "rows", "show-failure")
	markLocal(cmd, "rows", "show-failure")
	markFiles(cmd, "", "scenario", "cacert", "cert", "key")
	markFiles(cmd, "@", "data")

	cmd.MarkFlagsMutuallyExclusive("requests", "duration")
	for _, name := range []string{"request", "data", "expect"} {
		cmd.MarkFlagsMutuallyExclusive("scenario", name)
	}
}

// check reads the files that the flags name, and completes f.Load.
//
// An empty url means that the target is `http serve`. The caller then starts that and sets
// f.URL. The built-in scenario is used, unless the flags say what to send.
func (f *httpLoadFlags) check(cmd *cobra.Command, url string) (err error) {
	f.URL = cmp.Or(url, "http://127.0.0.1")
	err = cmp.Or(f.checkNumbers(cmd), f.checkProtocol(cmd), f.checkRows(), f.checkShowFailure(), f.common.check(cmd))
	if err != nil {
		return err
	}
	if f.showFailure {
		f.OnFailure = firstFailurePrinter()
	}
	if cmd.Flags().Changed("requests") {
		f.Duration = 0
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
	const maxClients = 1_000_000
	var requestsErr error
	if cmd.Flags().Changed("requests") {
		requestsErr = checkRange("requests", f.Requests, 1, math.MaxInt32)
	}
	return cmp.Or(
		checkRange("clients", f.Clients, 1, maxClients),
		checkRange("threads", f.Threads, 0, maxThreads),
		checkRange("streams", f.Streams, 1, maxClients),
		requestsErr,
		checkRange("timeout", f.Timeout, time.Millisecond, maxDuration),
	)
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

func (f *httpLoadFlags) checkShowFailure() error {
	if f.showFailure && inSuite() {
		return usagef("--show-failure cannot go in a suite, which saves what a failed command printed; run the command by hand")
	}
	return nil
}

// firstFailurePrinter returns a function that prints only the first failed exchange
// that it is given, even if the command runs many loads.
func firstFailurePrinter() func(exchange string) {
	var first sync.Once
	return func(exchange string) {
		first.Do(func() { fmt.Fprintln(stderr, exchange) })
	}
}

// checkRows refuses a --rows that would overwrite a file which the load reads.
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
		// The joined text is a template, so a ${ in the file is escaped.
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
	if closeErr := file.Close(); closeErr != nil {
		rec.Fail("the rows are not complete: %v", closeErr)
	}
	return rec, err
}
