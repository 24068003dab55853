package ngap

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/busyhour/busyhour/asn1/telecom"
	"github.com/busyhour/busyhour/internal/nas"
	"github.com/busyhour/busyhour/internal/nas/security"
	"github.com/busyhour/busyhour/internal/workload/ngap/network"
)

// Concealment is how UEs hide their IMSI in a SUCI.
type Concealment struct {
	Scheme    nas.Scheme
	Routing   nas.RoutingIndicator
	KeyID     uint8
	PublicKey []byte // the home network's
}

// A concealer makes SUCIs for subscribers of any home network. It is for one goroutine.
type concealer struct {
	Concealment
	mncDigits int
	byHome    map[telecom.PLMN]*security.Concealer
}

func (l *Load) newConcealer() concealer {
	return concealer{l.Concealment, len(l.Network.PLMN.MNC()), map[telecom.PLMN]*security.Concealer{}}
}

func (c *concealer) conceal(buffer []byte, imsi nas.IMSI) (nas.SUCI, error) {
	home, err := imsi.Home(c.mncDigits)
	if err != nil {
		return nas.SUCI{}, err
	}
	ofHome := c.byHome[home]
	if ofHome == nil {
		ofHome, err = security.NewConcealer(home, c.Routing, c.Scheme, c.KeyID, c.PublicKey)
		if err != nil {
			return nas.SUCI{}, err
		}
		c.byHome[home] = ofHome
	}
	return ofHome.Conceal(buffer, imsi)
}

// A suciSupply gives each flow a SUCI of its own. With profile A or B one costs
// ten times the rest of a registration, so they are made before the load begins.
type suciSupply struct {
	load      *Load
	concealer concealer
	ahead     []nas.SUCI // for each subscriber's first flow, then for each one's second, and so on
	madeLate  int64
}

// mostAhead keeps the wait before a load to seconds.
const mostAhead = 100_000

// prepare makes the SUCIs of so many flows, on all cores. It also finds a key that cannot be used.
func (s *suciSupply) prepare(ctx context.Context, flows int64) error {
	subscribers := s.load.Subscribers
	if _, err := s.concealer.conceal(nil, subscribers.At(0).IMSI); err != nil {
		return err
	}
	if s.concealer.Scheme == nas.NullScheme {
		return nil
	}
	s.ahead = make([]nas.SUCI, min(flows, mostAhead))
	errs := make([]error, runtime.GOMAXPROCS(0))
	var workers sync.WaitGroup
	for w := range errs {
		workers.Go(func() {
			c := s.load.newConcealer()
			for i := w; i < len(s.ahead) && errs[w] == nil && ctx.Err() == nil; i += len(errs) {
				s.ahead[i], errs[w] = c.conceal(nil, subscribers.At(i%subscribers.Len()).IMSI)
			}
		})
	}
	workers.Wait()
	return errors.Join(errs...)
}

// take returns a SUCI for a subscriber, who is at an index and has had so many before.
func (s *suciSupply) take(subscriber *network.Subscriber, index, earlier int) (nas.SUCI, error) {
	i := int64(earlier)*int64(s.load.Subscribers.Len()) + int64(index)
	if i < int64(len(s.ahead)) {
		suci := s.ahead[i]
		s.ahead[i] = nas.SUCI{}
		return suci, nil
	}
	if s.concealer.Scheme != nas.NullScheme {
		s.madeLate++
	}
	return s.concealer.conceal(nil, subscriber.IMSI)
}
