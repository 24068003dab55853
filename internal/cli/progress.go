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

// progressInterval is how often a bar is drawn. That is seldom, since the bar shares
// the machine with what is being measured.
const progressInterval = 250 * time.Millisecond

// A progress is a progress bar on standard error. If that is not a terminal, the
// bar is nil, and its methods do nothing.
type progress struct {
	screen *mpb.Progress
	bar    *mpb.Bar
	doing  atomic.Value // the string beside the bar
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
		// This terminal does not know its size. Hide it from mpb, which would draw nothing.
		out = struct{ io.Writer }{out}
	}
	p.screen = mpb.New(mpb.WithOutput(out), mpb.WithAutoRefresh(), mpb.WithRefreshRate(progressInterval))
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
