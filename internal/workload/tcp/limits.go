package tcp

import "fmt"

// A LimitError says that this machine cannot do what was asked, and how to change that.
type LimitError struct{ error }

func limitf(format string, args ...any) error { return LimitError{fmt.Errorf(format, args...)} }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
