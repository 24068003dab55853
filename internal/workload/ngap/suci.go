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

// A concealer makes SUCIs for subscribers of any home network. It is not safe for concurrent use.
type concealer struct {
	Concealment
	mncDigits int // an IMSI does not show this, so the serving network's is assumed
	byHome    map[telecom.PLMN]*security.Concealer
}

func (l *Load) newConcealer() concealer {
	return concealer{
		Concealment: l.Concealment,
		mncDigits:   len(l.Network.PLMN.MNC()),
		byHome:      map[telecom.PLMN]*security.Concealer{},
	}
}

// conceal returns a new SUCI for an IMSI.
func (c *concealer) conceal(imsi nas.IMSI) (nas.SUCI, error) {
	home, err := imsi.Home(c.mncDigits)
	if err != nil {
		return nas.SUCI{}, err
	}
	forHome := c.byHome[home]
	if forHome == nil {
		forHome, err = security.NewConcealer(home, c.Routing, c.Scheme, c.KeyID, c.PublicKey)
		if err != nil {
			return nas.SUCI{}, err
		}
		c.byHome[home] = forHome
	}
	return forHome.Conceal(nil, imsi)
}

// A suciSupply gives each registration its own SUCI. With profile A or B, a SUCI costs ten times as
// much as the rest of a registration, so they are made before the load begins.
type suciSupply struct {
	load      *Load
	concealer concealer
	prepared  []nas.SUCI // every subscriber's first SUCI, then every subscriber's second, and so on
	madeLate  int64      // the costly SUCIs that had to be made during the load
}

// maxPrepared limits the SUCIs that are made in advance, so that the load begins within seconds.
const maxPrepared = 100_000

// prepare makes the SUCIs for the given number of flows, on all cores. It fails if the home network's
// key cannot be used.
func (s *suciSupply) prepare(ctx context.Context, flows int64) error {
	subscribers := s.load.Subscribers
	if _, err := s.concealer.conceal(subscribers.At(0).IMSI); err != nil {
		return err
	}
	if s.concealer.Scheme == nas.NullScheme {
		return nil
	}

	s.prepared = make([]nas.SUCI, min(flows, maxPrepared))
	errs := make([]error, runtime.GOMAXPROCS(0))
	var workers sync.WaitGroup
	for w := range errs {
		workers.Go(func() {
			c := s.load.newConcealer()
			for i := w; i < len(s.prepared); i += len(errs) {
				if errs[w] != nil || ctx.Err() != nil {
					return
				}
				imsi := subscribers.At(i % subscribers.Len()).IMSI
				s.prepared[i], errs[w] = c.conceal(imsi)
			}
		})
	}
	workers.Wait()
	return errors.Join(errs...)
}

// take returns the next SUCI of the subscriber at index, who has already used the given number.
func (s *suciSupply) take(subscriber *network.Subscriber, index, used int) (nas.SUCI, error) {
	i := int64(used)*int64(s.load.Subscribers.Len()) + int64(index)
	if i < int64(len(s.prepared)) {
		suci := s.prepared[i]
		s.prepared[i] = nas.SUCI{} // free its memory
		return suci, nil
	}
	if s.concealer.Scheme != nas.NullScheme {
		s.madeLate++
	}
	return s.concealer.conceal(subscriber.IMSI)
}
