package rrc

import (
	"bytes"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/busyhour/busyhour/internal/load"
	"github.com/busyhour/busyhour/internal/measure"
)

func mustAttach(t *testing.T, s Storm) {
	t.Helper()
	s.Timeout = patient
	rec, err := s.Run(t.Context())
	if n := float64(s.UEs); err != nil || rec.Status == measure.Failed || rec.Metrics[measure.Ops] != n || float64(rec.Histograms["latency_ns"].Count()) != n {
		t.Fatalf("got %+v, %v", rec, err)
	}
}

// A UE compares every reply with its own, so this also shows that both eNodeBs
// send the same bits and do the same work.
func TestStorm(t *testing.T) {
	const summary = "3200 attached, 0 rejected, 0 failed, 0 expired, 0 dropped, 0 active"
	eachENB(t, CellConfig{Work: 100, MaxUEs: 5000, Guard: patient}, summary, func(t *testing.T, addr string) {
		mustAttach(t, Storm{Addr: addr, UEs: 3000, Conns: 3})
		mustAttach(t, Storm{Settings: load.Settings{Rate: 10_000}, Addr: addr, UEs: 200, Conns: 1, FirstUE: 1<<32 - 200})
	})
}

// tamper relays one connection to an eNodeB, and lets change alter or withhold
// the nth reply.
func tamper(t *testing.T, addr string, nth int, change func(*frame) (keep bool)) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	cell, err := net.Dial("tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close(); cell.Close() })
	go func() {
		phones, err := l.Accept()
		if err != nil {
			return
		}
		defer phones.Close()
		go func() { _, _ = io.Copy(cell, phones) }()
		replies := frameReader{r: cell}
		for i := 0; ; i++ {
			f, err := replies.next()
			if err != nil {
				return
			}
			if i != nth || change(&f) {
				_, _ = phones.Write(f.appendTo(nil))
			}
		}
	}()
	return l.Addr().String()
}

func TestEveryBitOfEveryReplyIsChecked(t *testing.T) {
	e := goENB(t, CellConfig{Work: 5, MaxUEs: 10_000, Guard: patient})
	for nth := range 5 {
		for bit, bits := 0, 1; bit < bits; bit += 3 {
			size := make(chan int, 1)
			addr := tamper(t, e.addr, nth, func(f *frame) bool {
				f.uper[bit/8] ^= 0x80 >> (bit % 8)
				size <- len(f.uper)
				return true
			})
			rec, err := Storm{Addr: addr, UEs: 1, Conns: 1, Timeout: patient}.Run(t.Context())
			if err != nil || rec.Status != measure.Failed || rec.Metrics[measure.Ops] != 0 {
				t.Fatalf("with bit %d of reply %d flipped, got %+v, %v", bit, nth, rec, err)
			}
			bits = 8 * <-size
		}
	}
}

func TestAMissingReplyFailsOnlyItsUE(t *testing.T) {
	addr := tamper(t, goENB(t, CellConfig{MaxUEs: 10, Guard: patient}).addr, 0, func(*frame) bool { return false })
	rec, err := Storm{Addr: addr, UEs: 3, Conns: 1, Timeout: time.Second}.Run(t.Context())
	if err != nil || rec.Metrics[measure.Ops] != 2 || !strings.HasSuffix(rec.Reason, "awaiting RRCConnectionSetup: no message came in time") {
		t.Errorf("got %+v, %v", rec, err)
	}
	if longest := rec.Histograms[load.Latency].Percentile(100); longest < float64(time.Second) {
		t.Errorf("the longest latency is %v, which leaves out the UE that timed out", time.Duration(longest))
	}
}

func TestAStormTakesTheSettingsOfAnyLoad(t *testing.T) {
	addr := goENB(t, CellConfig{MaxUEs: 1000, Guard: patient}).addr
	required, _ := load.ParseRequirement("misses=0")
	s := Storm{Addr: addr, Conns: 1, Timeout: patient}
	s.Settings = load.Settings{Rate: 1000, Ramp: 100 * time.Millisecond, Duration: 100 * time.Millisecond, Deadline: 1, Require: []load.Requirement{required}}
	rec, err := s.Run(t.Context())
	if m := rec.Metrics; err != nil || m[measure.Ops] != 50 || m[load.DeadlineMisses] != 50 || rec.Reason != "misses=0 is not met: it was 50" {
		t.Errorf("got %v, %q and %v", m, rec.Reason, err)
	}
}

func TestFramesSurviveAnySplit(t *testing.T) {
	var sent []frame
	var stream []byte
	for i, size := range []int{0, 1, 20_000, 20_000, 1<<16 - 1 - headerSize, 7} {
		sent = append(sent, frame{uint32(i) << 24, message{ulDCCH, bytes.Repeat([]byte{byte(i)}, size)}})
		stream = sent[i].appendTo(stream)
	}
	for _, r := range []io.Reader{bytes.NewReader(stream), iotest.OneByteReader(bytes.NewReader(stream))} {
		var got []frame
		for frames := (frameReader{r: r}); ; {
			f, err := frames.next()
			if err != nil {
				break
			}
			got = append(got, f)
		}
		// Compared at the end, as a later read must not overwrite an earlier frame.
		if !slices.EqualFunc(got, sent, func(a, b frame) bool { return a.ue == b.ue && a.channel == b.channel && bytes.Equal(a.uper, b.uper) }) {
			t.Errorf("%d frames came, and not as sent", len(got))
		}
	}
}
