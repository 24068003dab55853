//go:build slow

// This test starts Chromium, and its driver takes long to compile.

package report

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/busyhour/busyhour/internal/corpus"
	"github.com/busyhour/busyhour/internal/measure"
)

func browser(t *testing.T) context.Context {
	path, err := exec.LookPath("chromium")
	if err != nil {
		corpus.Missing(t, "chromium")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it will not start as root otherwise
	}
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

// inspect is a script that returns what a reader would see, and counts faults of layout.
const inspect = `({
	text:     document.body.innerText,
	first:    document.querySelector("h2").innerText,
	charts:   [...document.querySelectorAll("svg polyline")].filter(line => line.getBBox().width > 100).length,
	overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
	foreign:  document.querySelectorAll("img, script, b").length,
	deadLinks: [...document.links].filter(a => !document.getElementById(a.hash.slice(1))).length,
	clipped:  [...document.querySelectorAll("svg text")].filter(text => {
		const box = text.getBBox()
		return box.x < 0 || box.x + box.width > text.ownerSVGElement.viewBox.baseVal.width
	}).length + [...document.querySelectorAll(".bars span")].filter(s => !s.matches(".track") && s.scrollWidth > s.clientWidth + 1).length,
})`

func TestInBrowser(t *testing.T) {
	const markup = `<img src=x><b>"bold"</b><script>alert(1)</script>`
	records := slices.Concat(results("attach", "go", 10, 12, 15), results("attach", "erlang", 60, 70, 900),
		results(markup, markup, 5, 6))
	records[0].Warnings = []string{markup}
	records = append(records,
		measure.Record{Bench: "attach", Impl: "scala", Status: measure.Skipped, Reason: "it is not installed; install it"},
		measure.Record{Bench: markup, Impl: "go", Status: measure.Failed, Reason: markup, Output: strings.Repeat(markup, 20)})
	page, err := HTML(&measure.Results{Records: records})
	if err != nil {
		t.Fatal(err)
	}
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write(page)
	}))
	defer server.Close()

	ctx := browser(t)
	if err := chromedp.Do(ctx, chromedp.Navigate(server.URL)); err != nil {
		t.Fatal(err)
	}
	for _, width := range []int64{1280, 360} {
		if err := chromedp.Do(ctx, chromedp.EmulateViewport(width, 800)); err != nil {
			t.Fatal(err)
		}
		type view struct {
			Text      string `json:"text"`
			First     string `json:"first"`
			Charts    int    `json:"charts"`
			Overflow  int    `json:"overflow"`
			Foreign   int    `json:"foreign"`
			DeadLinks int    `json:"deadLinks"`
			Clipped   int    `json:"clipped"`
		}
		const setFolds = `document.querySelectorAll("details").forEach(d => d.open = %t), document.body.innerText`
		folded, err := chromedp.Run(ctx, chromedp.Evaluate[string](fmt.Sprintf(setFolds, false)))
		if err != nil || !strings.Contains(folded, "go beats erlang on time per op") ||
			strings.Contains(folded, "Latency by percentile") {
			t.Errorf("at %d px the answers should show, and not the details: %v\n%s", width, err, folded)
		}
		if _, err := chromedp.Run(ctx, chromedp.Evaluate[string](fmt.Sprintf(setFolds, true))); err != nil {
			t.Fatal(err)
		}
		got, err := chromedp.Run(ctx, chromedp.Evaluate[view](inspect))
		if err != nil {
			t.Fatal(err)
		}
		for _, want := range []string{"go is 5.8 to 60 times faster than erlang", "Latency by percentile",
			"it is not installed", markup} {
			if !strings.Contains(got.Text, want) {
				t.Errorf("at %d px the page does not say %q", width, want)
			}
		}
		// A line for each implementation over the sweep, and one at each point. An answer repeats the first sweep.
		got.Text = ""
		if got != (view{First: "attach", Charts: 2 + 2*(1+3) + (1 + 2)}) {
			t.Errorf("at %d px: %+v", width, got)
		}
	}
	if requests.Load() != 1 {
		t.Errorf("the page made %d further requests", requests.Load()-1)
	}
}
