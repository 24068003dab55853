// Package size reads amounts of bytes, such as 512MiB. Tools disagree on what
// "M" means, so each caller chooses a [Notation].
package size

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// A Notation gives the units their meaning. In all of them Ki, Mi, Gi and Ti are
// powers of 1024.
type Notation int

const (
	// Binary reads k, M, G and T as powers of 1024 too, so 1MB is 1,048,576.
	// Case does not matter, and a final B may be left out.
	Binary Notation = iota
	// Decimal is Binary, except that k, M, G and T are powers of 1000.
	Decimal
	// Kubernetes is the notation of Kubernetes's quantities. Case matters, so that m is a
	// thousandth and M a million. It has exponents, and no B and no spaces.
	Kubernetes
)

const number = `(?:\d+\.?\d*|\.\d+)`

var (
	plainSyntax      = regexp.MustCompile(`^\s*\+?(` + number + `)\s*([kmgt]i?)?b?\s*$`)
	kubernetesSyntax = regexp.MustCompile(`^(` + number + `(?:[eE][-+]?\d+)?)([numkMGT]|[KMGT]i)?$`)

	powers = map[string]int{"": 0, "k": 1, "m": 2, "g": 3, "t": 4}
	// fractions holds Kubernetes's units that are less than one.
	fractions = map[string]float64{"n": 1e-9, "u": 1e-6, "m": 1e-3}
)

// maxLength is far more than any size needs, and bounds the arithmetic.
const maxLength = 100

// split returns the number in text, and the value of its unit.
func (n Notation) split(text string) (digits string, unit float64, ok bool) {
	var match []string
	switch {
	case len(text) > maxLength:
	case n == Kubernetes:
		match = kubernetesSyntax.FindStringSubmatch(text)
	default:
		match = plainSyntax.FindStringSubmatch(strings.ToLower(text))
	}
	if match == nil {
		return "", 0, false
	}
	return match[1], n.unit(match[2]), true
}

// unit returns the value of a suffix, which may be empty.
func (n Notation) unit(suffix string) float64 {
	if fraction, ok := fractions[suffix]; ok && n == Kubernetes {
		return fraction
	}
	prefix, binary := strings.CutSuffix(strings.ToLower(suffix), "i")
	step := 1000.0
	if binary || n == Binary {
		step = 1024
	}
	unit := 1.0
	for range powers[prefix] {
		unit *= step
	}
	return unit
}

// Float reads an amount that need not be whole, such as Kubernetes's 250m of a core.
func (n Notation) Float(text string) (float64, error) {
	digits, unit, ok := n.split(text)
	if !ok {
		return 0, fmt.Errorf("%q is not a number with a known unit", text)
	}
	value, err := strconv.ParseFloat(digits, 64)
	value *= unit
	if err != nil || math.IsInf(value, 0) {
		return 0, fmt.Errorf("%q is too large", text)
	}
	return value, nil
}

// Bytes reads a size exactly, and rounds it down to whole bytes.
func (n Notation) Bytes(text string) (int64, error) {
	// Exact arithmetic would be slow on a huge exponent. Float refuses a positive one, and
	// gives almost zero for a negative one.
	rough, err := n.Float(text)
	if err != nil || rough < 0.5 {
		return 0, err
	}

	digits, unit, _ := n.split(text)
	value, _ := new(big.Rat).SetString(digits)
	exactUnit, _ := new(big.Rat).SetString(strconv.FormatFloat(unit, 'f', -1, 64))
	value.Mul(value, exactUnit)
	whole := new(big.Int).Quo(value.Num(), value.Denom())
	if !whole.IsInt64() {
		return 0, fmt.Errorf("%q is too large", text)
	}
	return whole.Int64(), nil
}
