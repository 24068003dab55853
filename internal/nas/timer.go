package nas

import "time"

// A GPRSTimer2 is a time as T3346 and T3502 are sent (TS 24.008 clause 10.5.7.4).
type GPRSTimer2 uint8

// A GPRSTimer3 is a time as T3512 and back-off timers are sent (TS 24.008 clause 10.5.7.4a).
type GPRSTimer3 uint8

// timerUnits are the units of one kind of timer. A timer's top three bits choose the unit, and the
// other five count it. The eighth unit, which is not in the array, means that the timer is
// deactivated.
type timerUnits [7]time.Duration

const (
	timerCountBits = 5
	maxTimerCount  = 1<<timerCountBits - 1
)

var (
	timer2Units = timerUnits{
		2 * time.Second, time.Minute, 6 * time.Minute,
		time.Minute, time.Minute, time.Minute, time.Minute, // undefined units are read as minutes
	}
	timer3Units = timerUnits{
		10 * time.Minute, time.Hour, 10 * time.Hour, 2 * time.Second, 30 * time.Second, time.Minute, 320 * time.Hour,
	}
)

// NewGPRSTimer2 returns the shortest timer that lasts at least d, or else the longest.
func NewGPRSTimer2(d time.Duration) GPRSTimer2 { return GPRSTimer2(timer2Units.encode(d)) }

// NewGPRSTimer3 returns the shortest timer that lasts at least d, or else the longest.
func NewGPRSTimer3(d time.Duration) GPRSTimer3 { return GPRSTimer3(timer3Units.encode(d)) }

// Duration returns the timer's length, and false if it is deactivated.
func (t GPRSTimer2) Duration() (time.Duration, bool) { return timer2Units.decode(uint8(t)) }

// Duration returns the timer's length, and false if it is deactivated.
func (t GPRSTimer3) Duration() (time.Duration, bool) { return timer3Units.decode(uint8(t)) }

func (units *timerUnits) decode(timer uint8) (time.Duration, bool) {
	unit := int(timer >> timerCountBits)
	if unit == len(units) {
		return 0, false
	}
	return units[unit] * time.Duration(timer&maxTimerCount), true
}

// encode tries each unit, and takes the one that has to round d up the least.
func (units *timerUnits) encode(d time.Duration) uint8 {
	var longest time.Duration
	for _, unit := range units {
		longest = max(longest, unit*maxTimerCount)
	}
	d = min(max(d, 0), longest)

	best, bestLength := uint8(0), longest+1
	for i, unit := range units {
		count := (d + unit - 1) / unit
		if count <= maxTimerCount && count*unit < bestLength {
			best = uint8(i)<<timerCountBits | uint8(count)
			bestLength = count * unit
		}
	}
	return best
}
