package synthetic

import "testing"

func TestWork(t *testing.T) {
	// The C++ standard fixes this value, for its minstd_rand.
	if got := Work(1, 10_000); got != 399268537 {
		t.Errorf("10,000 rounds from 1 give %d", got)
	}
	for rounds := range 300 {
		seed := Seed(uint64(rounds) << 31)
		if work, expect := Work(seed, rounds), Expect(seed, uint64(rounds)); work != expect || work == 0 {
			t.Errorf("%d rounds from %d: Work gives %d, and Expect %d", rounds, seed, work, expect)
		}
	}
}
