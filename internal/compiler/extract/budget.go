package extract

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
)

const (
	limitVariable = "BUSYHOUR_MAX_SPEC_SIZE"
	defaultLimit  = 256 << 20
)

// A budget bounds the bytes that one load reads, before and after unzipping.
type budget struct{ limit, left int64 }

func newBudget() (*budget, error) {
	setting := os.Getenv(limitVariable)
	if setting == "" {
		return &budget{defaultLimit, defaultLimit}, nil
	}
	digits := strings.TrimRight(strings.ToUpper(setting), "KMGIB ")
	unit := strings.TrimSpace(strings.ToUpper(setting)[len(digits):])
	shift, known := map[string]int{"": 0, "K": 10, "M": 20, "G": 30}[strings.TrimRight(unit, "IB")]
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || !known || n <= 0 || n > math.MaxInt64>>31<<(30-shift) {
		return nil, fmt.Errorf("%s=%s: expected a size, such as 512MiB", limitVariable, setting)
	}
	return &budget{n << shift, n << shift}, nil
}

// read returns all of r, which claims to hold size bytes.
func (b *budget) read(r io.Reader, size int64) ([]byte, error) {
	if size < 0 || size > b.left {
		return nil, b.exceeded()
	}
	const trustedSize = 32 << 20 // beyond this, memory is spent only on bytes that arrive
	buf := bytes.NewBuffer(make([]byte, 0, min(size, trustedSize)+bytes.MinRead))
	n, err := buf.ReadFrom(io.LimitReader(r, b.left+1))
	if b.left -= n; b.left < 0 {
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
