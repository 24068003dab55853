package cli

import (
	"io"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/busyhour/busyhour/internal/lab/report"
)

// A progress is a bar on standard error. It is nil, and shows nothing, unless
// that is a terminal.
type progress struct {
	screen *mpb.Progress
	bar    *mpb.Bar
	doing  atomic.Value
	total  int
	began  time.Time
}

func newProgress(total int) *progress {
	if total == 0 || !term.IsTerminal(int(stderr.Fd())) {
		return nil
	}
	p := &progress{total: total, began: time.Now()}
	p.doing.Store("")
	p.open()
	return p
}

func (p *progress) open() {
	var out io.Writer = stderr
	if _, rows, _ := term.GetSize(int(stderr.Fd())); rows == 0 {
		out = struct{ io.Writer }{out} // or mpb would fit the bar into no rows
	}
	// Drawn seldom, since it shares the machine with what is being measured.
	p.screen = mpb.New(mpb.WithOutput(out), mpb.WithAutoRefresh(), mpb.WithRefreshRate(250*time.Millisecond))
	p.bar = p.screen.AddBar(int64(p.total), mpb.BarWidth(24),
		mpb.PrependDecorators(decor.CountersNoUnit("%d/%d "), decor.NewElapsed(decor.ET_STYLE_MMSS, p.began)),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return p.doing.Load().(string) })))
}

// setAside takes the bar off the screen while something else is printed.
func (p *progress) setAside(printSomething func()) {
	p.close()
	printSomething()
	if p != nil {
		p.open()
	}
}

func (p *progress) show(done int, doing string) {
	if p != nil {
		p.doing.Store(report.Printable(doing))
		p.bar.SetCurrent(int64(done))
	}
}

func (p *progress) close() {
	if p != nil {
		p.bar.Abort(true)
		p.screen.Wait()
	}
}
