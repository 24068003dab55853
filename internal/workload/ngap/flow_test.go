package ngap

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestParseFlow(t *testing.T) {
	for _, test := range []struct {
		text    string
		holding time.Duration
		want    string // the flow, or a part of the error
	}{
		{" Register , SESSION", 0, "register,session"},
		{"register,deregister", time.Second, "register,hold:1s,deregister"},
		{"register", time.Second, "register,hold:1s"},
		{"register,hold,idle,hold:2s..3s", time.Second, "register,hold:1s,idle,hold:2s..3s"},
		{"register,hold", 0, "hold needs a time"},
		{"register,hold:3", 0, "a time with its unit"},
		{"register:1s", 0, "takes no time"},
		{"regster", 0, "did you mean register"},
		{"", 0, "the steps are register,"},
		{"hold:1s", 0, "needs the step register"},
		{"session", 0, "step 1, session, needs a UE that is registered"},
		{"register,service", 0, "put idle before it"},
		{"register,idle,idle", 0, "put service before it"},
		{"register,release", 0, "needs a PDU session"},
		{"register" + strings.Repeat(",session", 16), 0, "fewer than 15 sessions"},
	} {
		f, err := ParseFlow(test.text, Span{test.holding, test.holding})
		if err == nil && f.String() != test.want || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q gives %v, %v", test.text, f, err)
		}
	}
}

func TestAMixKeepsItsShares(t *testing.T) {
	s := must(parseScenario("mix.yaml", ExampleScenario))
	m, got := newMix(s.Flows), make([]int, len(s.Flows))
	for range 20 {
		got[m.next()]++
	}
	if s.Rate != 200 || !slices.Equal(got, []int{14, 5, 1}) {
		t.Errorf("at %v a second, %v", s.Rate, got)
	}
}

func TestScenarioErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                       "s.yaml:1:1:",
		"rate: 5":                                "needs flows",
		"flows:\n- {flow: register, weight: 0}":  "a weight above 0",
		"flows:\n- weight: 1":                    "s.yaml:2:3: this needs its steps",
		"flows:\n- flow: [register, sesion]":     "s.yaml:2:9: there is no step",
		"flows:\n- flow: register\n  weight: -1": "s.yaml:3:11: weight is",
		"flows:\n- flow: register\n  hold: 5":    "s.yaml:3:9: hold:",
		"flows:\n- flow: register\n  wieght: 5":  "s.yaml:3:3:",
		"flows: [{name: a, flow: register}, {name: A, flow: register}]": "two flows are named",
	} {
		if _, err := parseScenario("s.yaml", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func FuzzScenario(f *testing.F) {
	f.Add(ExampleScenario)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parseScenario("s.yaml", text)
		if err != nil {
			return
		}
		for _, flow := range s.Flows {
			if again, err := ParseFlow(flow.String(), Span{}); err != nil || !slices.Equal(again.steps, flow.steps) {
				t.Errorf("%v is read again as %v, %v", flow, again, err)
			}
		}
	})
}
