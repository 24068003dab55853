package rrc

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// errNoHogWork is the error of a load with hogs, against an eNodeB that treats them like any UE.
var errNoHogWork = errors.New("the eNodeB does no more work for a hog than for any other UE; start it with --condition hogs")

// startHogs starts UEs that attach again and again, on a connection of their own. The
// function that it returns lets each finish its attach, and says if one of them failed.
func (s Storm) startHogs(ctx context.Context, count int) (stop func() (attaches int, err error), err error) {
	links, hangUp, err := s.connect(ctx, 1)
	if err != nil {
		return nil, err
	}
	ordinary := &ue{phone: newPhone(0), link: links[0], retries: s.Retries}
	if err := ordinary.run(ctx); err != nil {
		hangUp()
		return nil, fmt.Errorf("the attach before the hogs failed: %w", err)
	}

	wanted, dismiss := context.WithCancel(ctx)
	var running sync.WaitGroup
	attaches := make([]int, count)
	errs := make([]error, count)
	for i := range count {
		id := uint32(i + 1)
		hog := &ue{phone: newPhone(id), id: id, link: links[0], retries: s.Retries}
		hog.isHog = true
		running.Go(func() { attaches[i], errs[i] = hog.hog(ctx, wanted, ordinary.rounds) })
	}
	return func() (total int, err error) {
		dismiss()
		running.Wait()
		hangUp()
		for i := range count {
			total += attaches[i]
			if err == nil {
				err = errs[i]
			}
		}
		return total, err
	}, nil
}

// hog attaches at least once, and again for as long as it is wanted.
func (u *ue) hog(ctx, wanted context.Context, ordinaryRounds uint32) (attaches int, err error) {
	for attaches == 0 || wanted.Err() == nil {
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
