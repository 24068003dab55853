//go:build slow && !race && (amd64 || arm64)

package rrc

import "testing"

// This takes 1.5 GB. That is too much for 32 bits, and the race detector would need far more.
func TestHundredThousandAtOnce(t *testing.T) {
	enb := goENB(t, CellConfig{MaxUEs: 100_000, Guard: patient})
	mustAttach(t, Storm{Addr: enb.addr, UEs: 100_000, Conns: 4})
}
