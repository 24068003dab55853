package kit

import (
	"strings"
	"testing"
)

// The checks that take eight characters at a time must see each byte in each place.
func TestEveryByteInEveryPlace(t *testing.T) {
	const timestamp = "20260301T09150210"
	for c := range 256 {
		for length := 1; length <= 25; length++ {
			for i := range length {
				s := []byte(strings.Repeat("z", length))
				s[i] = byte(c)
				if hasUpper(string(s)) != IsUpper(byte(c)) {
					t.Fatalf("hasUpper(%q) is wrong", s)
				}
			}
		}
		for i := range timestamp {
			s := []byte(timestamp)
			s[i] = byte(c)
			want := IsDigits(string(s[:8])) && IsDigits(string(s[9:])) && (s[8] == 'T' || s[8] == 't')
			if IsTimestamp(string(s)) != want {
				t.Fatalf("IsTimestamp(%q) is wrong", s)
			}
		}
	}
}
