//go:build slow

package endpoint

func init() {
	badNetworkSeeds = 4
	floodSize = 20_000
	damagedMessages = 10_000
}
