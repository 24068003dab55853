package profile

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	_ "net/http/pprof"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"

	"github.com/busyhour/busyhour/internal/measure"
)

func serve(t *testing.T, h http.Handler) *Endpoint {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	u, err := Locate(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	return &Endpoint{URL: u}
}

func TestLocate(t *testing.T) {
	for text, want := range map[string]string{
		":6060":                            "http://127.0.0.1:6060/debug/pprof",
		"localhost:6060/debug/pprof/heap?": "http://localhost:6060/debug/pprof",
		"https://u:secret@[::1]/admin/pp/": "https://[::1]/admin/pp",
		"6060":                             "",
		"ftp://localhost":                  "",
	} {
		got := ""
		if u, err := Locate(text); err == nil {
			got = (&Endpoint{URL: u}).String()
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestWhatIsNotPprof(t *testing.T) {
	for want, h := range map[string]http.Handler{
		"answers 404":       http.NotFoundHandler(),
		"answers 302":       http.RedirectHandler("/login", http.StatusFound),
		"is not Go's heap ": http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "hello") }),
	} {
		if err := serve(t, h).Check(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

//go:noinline
func hoard() []byte { return make([]byte, 32<<20) }

func TestGrowthIsCountedAndPlaced(t *testing.T) {
	e, ctx := serve(t, http.DefaultServeMux), t.Context()
	look := func() (Heap, Snapshot, Snapshot) {
		live, err1 := e.Heap(ctx, nil)
		heap, err2 := e.HeapSnapshot(ctx)
		goroutines, err3 := e.GoroutineSnapshot(ctx)
		if err1 != nil || err2 != nil || err3 != nil {
			t.Fatal(err1, err2, err3)
		}
		return live, heap, goroutines
	}
	live, heap, goroutines := look()
	kept, started := hoard(), make(chan bool)
	for range 50 {
		go func() { started <- true; <-ctx.Done() }()
		<-started
	}
	liveNow, heapNow, goroutinesNow := look()
	runtime.KeepAlive(kept)

	if grown := liveNow.Live - live.Live; grown < 24<<20 || grown > 40<<20 {
		t.Errorf("the heap grew by %.0f", grown)
	}
	if top := heapNow.GrownSince(heap)[0]; !strings.HasPrefix(top.Stack[0], "profile.hoard profile_test.go:") || top.Growth != 32<<20 {
		t.Errorf("%+v", top)
	}
	if top := goroutinesNow.GrownSince(goroutines)[0]; !strings.Contains(top.Stack[0], t.Name()) || top.Growth != 50 {
		t.Errorf("%+v", top)
	}
}

func TestCallTree(t *testing.T) {
	p := &pprof.Profile{SampleType: []*pprof.ValueType{{Type: "cpu"}}}
	for stack, value := range map[string]int64{
		"example.com/app.handle main.main":                                          700,
		"runtime.scanobject runtime.gcAssistAlloc example.com/app.handle main.main": 100,
		"runtime.gcBgMarkWorker":                                                    199,
		"main.rare main.main":                                                       1,
	} {
		sample := &pprof.Sample{Value: []int64{value}}
		for name := range strings.FieldsSeq(stack) {
			sample.Location = append(sample.Location, &pprof.Location{Line: []pprof.Line{{Function: &pprof.Function{Name: name}}}})
		}
		p.Sample = append(p.Sample, sample)
	}
	tree, collector := callTree(p, "cpu")
	main := tree.Calls[0]
	if collector != 299 || tree.Value != 1000 || main.Value != 801 || len(main.Calls) != 1 || main.Calls[0].Name != "app.handle" ||
		main.Collector || !main.Calls[0].Calls[0].Calls[0].Collector {
		t.Errorf("the collector has %d of %+v, and main is %+v", collector, tree, main)
	}
}

func TestCaptureKeepsWhatItCanGet(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/debug/pprof/heap", http.DefaultServeMux)
	dir := t.TempDir()
	profiles, err := NewDir(dir, "load")
	if err != nil {
		t.Fatal(err)
	}
	ended, end := context.WithCancel(t.Context())
	end()
	capture, rec := Capture{From: serve(t, routes), Dir: profiles}, measure.Record{}
	capture.Watch(ended, measure.Live{})
	capture.AddTo(&rec)
	files, _ := os.ReadDir(filepath.Join(dir, "profiles", "load-1"))
	if fmt.Sprint(rec.Profile.Files) != "[profiles/load-1/heap.pprof]" || len(files) != 1 || !strings.Contains(fmt.Sprint(rec.Warnings), "trace answers 404") {
		t.Errorf("%v, %v, %q", rec.Profile.Files, files, rec.Warnings)
	}
}

func TestWhatCameBeforeTheLoadIsLeftOut(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/debug/pprof/heap", http.DefaultServeMux)
	profiles, err := NewDir(t.TempDir(), "load")
	if err != nil {
		t.Fatal(err)
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runtime.GC()
	runtime.KeepAlive(hoard())
	capture := Capture{From: serve(t, routes), Dir: profiles}
	capture.Watch(t.Context(), measure.Live{})
	if tree, _ := callTree(capture.allocated, "alloc_space"); tree != nil && tree.Value >= 32<<20 {
		t.Errorf("%d bytes were allocated", tree.Value)
	}
}
