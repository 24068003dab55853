package soak

import (
	"context"
	"errors"

	"github.com/busyhour/busyhour/internal/measure"
)

// A Process reads what the operating system knows about a service, wherever that runs. It is called about once a
// second. It returns ErrEnded if the service has ended. Any other error loses only one reading.
type Process func(context.Context) (Usage, error)

// Usage is one reading of a Process. What cannot be known is zero.
type Usage struct {
	measure.Usage
	Descriptors int
}

// ErrEnded is the error of a Process that has ended. It may be wrapped with the cause.
var ErrEnded = errors.New("its process ended")
