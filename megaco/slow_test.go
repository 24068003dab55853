//go:build slow

package megaco_test

func init() {
	roundTripSeeds = 1000
	otpSeeds = 300
	memorySeeds = 40
}
