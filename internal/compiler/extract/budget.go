package extract

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/busyhour/busyhour/internal/size"
)

const (
	limitVariable = "BUSYHOUR_MAX_SPEC_SIZE"
	defaultLimit  = 256 << 20
	maxLimit      = math.MaxInt64 / 2 // so that sums do not overflow
)

// A budget bounds the bytes that one load reads, before and after unzipping.
type budget struct{ limit, left int64 }

func newBudget() (*budget, error) {
	setting := os.Getenv(limitVariable)
	if setting == "" {
		return &budget{defaultLimit, defaultLimit}, nil
	}
	limit, err := size.Binary.Bytes(setting)
	if err != nil || limit <= 0 || limit > maxLimit {
		return nil, fmt.Errorf("%s=%s: expected a size, such as 512MiB", limitVariable, setting)
	}
	return &budget{limit, limit}, nil
}

// read returns all of r, and counts it against the budget. The claimed size comes from a
// folder or an archive's index, and may be wrong.
func (b *budget) read(r io.Reader, claimed int64) ([]byte, error) {
	if claimed < 0 || claimed > b.left {
		return nil, b.exceeded()
	}
	const trustedSize = 32 << 20 // beyond this, memory is spent only on bytes that arrive
	buf := bytes.NewBuffer(make([]byte, 0, min(claimed, trustedSize)+bytes.MinRead))
	n, err := buf.ReadFrom(io.LimitReader(r, b.left+1))
	b.left -= n
	if b.left < 0 {
		return nil, b.exceeded()
	}
	return buf.Bytes(), err
}

func (b *budget) exceeded() error {
	limit := fmt.Sprintf("%d bytes", b.limit)
	if b.limit%(1<<20) == 0 {
		limit = fmt.Sprintf("%d MiB", b.limit>>20)
	}
	return fmt.Errorf("the specification is larger than the limit of %s after unzipping; "+
		"to raise it, set %s, for example to 1GiB", limit, limitVariable)
}
