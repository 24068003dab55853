package size

import (
	"math"
	"strings"
	"testing"
)

const refused = -1

// What each text means in Binary, Decimal and Kubernetes.
var meanings = map[string][3]int64{
	"0":                   {0, 0, 0},
	"010":                 {10, 10, 10},
	"1000000":             {1e6, 1e6, 1e6},
	"512B":                {512, 512, refused},
	"2k":                  {2048, 2000, 2000},
	"64M":                 {64 << 20, 64e6, 64e6},
	"64m":                 {64 << 20, 64e6, 0},
	"3000m":               {3000 << 20, 3e9, 3},
	"500MB":               {500 << 20, 500e6, refused},
	"4.35MB":              {4561305, 4350000, refused},
	"512Mi":               {512 << 20, 512 << 20, 512 << 20},
	"1.5Gi":               {3 << 29, 3 << 29, 3 << 29},
	"1.5 gib":             {3 << 29, 3 << 29, refused},
	"1T":                  {1 << 40, 1e12, 1e12},
	"12e6":                {refused, refused, 12e6},
	"1e-999999999":        {refused, refused, 0},
	"1e999999999":         {refused, refused, refused},
	"9223372036854775807": {math.MaxInt64, math.MaxInt64, math.MaxInt64},
	"9223372036854775808": {refused, refused, refused},
	"9999999999Ti":        {refused, refused, refused},
	"-1":                  {refused, refused, refused},
	"":                    {refused, refused, refused},
	"MiB":                 {refused, refused, refused},
	"1,5G":                {refused, refused, refused},
	"1MM":                 {refused, refused, refused},
}

func TestBytes(t *testing.T) {
	for text, wants := range meanings {
		for notation, want := range wants {
			got, err := Notation(notation).Bytes(text)
			if err != nil {
				got = refused
			}
			if got != want {
				t.Errorf("%q in notation %d is %d (%v), want %d", text, notation, got, err, want)
			}
		}
	}
}

func TestFractionsOfACore(t *testing.T) {
	for text, want := range map[string]float64{"2": 2, "250m": 0.25, ".5": 0.5, "500000000n": 0.5} {
		if got, err := Kubernetes.Float(text); err != nil || got != want {
			t.Errorf("%s is %v, %v", text, got, err)
		}
	}
}

func FuzzSize(f *testing.F) {
	for text := range meanings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, notation := range []Notation{Binary, Decimal, Kubernetes} {
			exact, err := notation.Bytes(text)
			if err != nil {
				continue
			}
			rough, err := notation.Float(text)
			if err != nil || exact < 0 || math.Abs(rough-float64(exact)) > 1+rough*1e-12 {
				t.Errorf("%q in notation %d is %d bytes, and %v, %v", text, notation, exact, rough, err)
			}
			// A quantity is copied into a manifest as it stands.
			if notation == Kubernetes && strings.ContainsAny(text, " \n\"") {
				t.Errorf("%q passes for a quantity", text)
			}
		}
	})
}
