package timers

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/busyhour/busyhour/internal/load"
)

func TestTimersExpireInOrder(t *testing.T) {
	type owner struct {
		timer Timer[owner]
		at    time.Duration // or 0 if it is stopped
	}
	var q Queue[owner]
	owners, random := make([]owner, 100), rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		o := &owners[random.IntN(len(owners))]
		o.at = time.Duration(max(0, random.IntN(100)-30))
		if o.at == 0 {
			q.Stop(&o.timer)
		} else {
			q.Start(&o.timer, o, o.at)
		}
	}
	for q.Next() != load.Never {
		now := q.Next()
		if q.TakeExpired(now-1) != nil {
			t.Fatal("one expired early")
		}
		o := q.TakeExpired(now)
		if o.at != now || o.timer.IsRunning() {
			t.Fatalf("one for %v expired at %v", o.at, now)
		}
		o.at = 0
	}
	for _, o := range owners {
		if o.at != 0 {
			t.Errorf("one for %v never expired", o.at)
		}
	}
}
