package rrc

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// errNoHogWork is the error of a load with hogs, against an eNodeB that treats them like any UE.
var errNoHogWork = errors.New("the eNodeB does no more work for a hog than for any other UE; start it with --condition hogs")

// startHogs starts UEs that attach again and again, on a connection of their own. The stop function lets each
// finish its attach, and returns how many they made, and the first error.
func (s Storm) startHogs(ctx context.Context, count int) (stop func() (attaches int, err error), err error) {
	links, disconnect, err := s.connect(ctx, 1)
	if err != nil {
		return nil, err
	}

	// One ordinary attach shows how much work the eNodeB does for a UE that is not a hog.
	ordinary := &ue{phone: newPhone(0), link: links[0], retries: s.Retries}
	if err := ordinary.run(ctx); err != nil {
		disconnect()
		return nil, fmt.Errorf("the attach before the hogs failed: %w", err)
	}

	keepGoing, stopAll := context.WithCancel(ctx)
	var running sync.WaitGroup
	attaches := make([]int, count)
	errs := make([]error, count)
	for i := range count {
		id := uint32(i + 1)
		hog := &ue{phone: newPhone(id), id: id, link: links[0], retries: s.Retries}
		hog.isHog = true
		running.Go(func() { attaches[i], errs[i] = hog.hog(ctx, keepGoing, ordinary.rounds) })
	}
	return func() (total int, err error) {
		stopAll()
		running.Wait()
		disconnect()
		for i := range count {
			total += attaches[i]
			if err == nil {
				err = errs[i]
			}
		}
		return total, err
	}, nil
}

// hog attaches at least once, and again for as long as keepGoing has not ended.
func (u *ue) hog(ctx, keepGoing context.Context, ordinaryRounds uint32) (attaches int, err error) {
	for attaches == 0 || keepGoing.Err() == nil {
		if err := u.run(ctx); err != nil {
			return attaches, fmt.Errorf("hog %d failed: %w", u.id, err)
		}
		if u.rounds <= ordinaryRounds {
			return attaches, errNoHogWork
		}
		attaches++
	}
	return attaches, nil
}
