package spelling

import (
	"slices"
	"testing"
)

func TestSuggest(t *testing.T) {
	candidates := []string{"Cell-ID", "INTEGER", "red", "id"}
	for name, want := range map[string]string{
		"cell_id": "; did you mean Cell-ID?",
		"INTEGR":  "; did you mean INTEGER?",
		"rde":     "; did you mean red?",
		"red":     "",
		"x":       "",
		"BOOLEAN": "",
	} {
		if got := Suggest(name, candidates); got != want {
			t.Errorf("Suggest(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestLikelyPutsNearNamesFirst(t *testing.T) {
	got := Likely("Setup", []string{"NGSetupResponse", "RRC-Setup", "Paging", "Setpu"})
	if want := []string{"Setpu", "RRC-Setup", "NGSetupResponse"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPreferKeepsTheOrderOtherwise(t *testing.T) {
	got := Prefer([]string{"B", "Z-PDU", "A", "A-Message"}, "PDU", "Message")
	if want := []string{"Z-PDU", "A-Message", "B", "A"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
