//go:build linux

package interop

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"
)

// The subscriber and the slice that Ella's core-tester has built in. The keys are published test keys.
const (
	testerIMSI = "001017271246546"
	key        = "640f441067cd56f1474cbcacd7a0588f"
	opc        = "cb698a2341629c3241ae01de9d89de4f"
	sliceSD    = "102030"
)

// These agree with testdata/ella.yaml.
const (
	ellaAddress = "127.0.0.1:38412"
	ellaAPI     = "http://127.0.0.1:5002/api/v1/"
)

// ellaNetwork makes the interfaces that Ella needs for user traffic, although the tests send none.
const ellaNetwork = `
mkdir -p /tmp/ella
mount -t bpf bpf /sys/fs/bpf
ip link add n3 type dummy
ip link add n6 type dummy
ip address add 192.0.2.1/28 dev n3
ip address add 192.0.2.17/28 dev n6
ip link set n3 up
ip link set n6 up
`

type object = map[string]any

// An ella is a running Ella Core, for PLMN 001/01, TAC 1 and the data network "internet".
type ella struct {
	token       string
	subscribers int
}

func startElla(t *testing.T) *ella {
	shell(t, ellaNetwork)
	core := start(t, "core", "-config", "testdata/ella.yaml")
	core.awaitSCTP(t, 38412)

	e := new(ella)
	var session struct{ Token string }
	core.await(t, "its API answered", func() bool {
		return e.request(http.MethodPost, "init", object{"email": "admin@example.com", "password": "only-in-the-guest"}, &session) == nil
	})
	e.token = session.Token
	e.setSlice(t, sliceSD)
	return e
}

// call makes a request that must succeed.
func (e *ella) call(t *testing.T, method, path string, body any) {
	t.Helper()
	check(t, e.request(method, path, body, nil))
}

func (e *ella) request(method, path string, body, result any) error {
	text, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequest(method, ellaAPI+path, bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+e.token)
	response, err := (&http.Client{Timeout: hangTimeout}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err = io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s: %s", method, path, response.Status, text)
	}
	return json.Unmarshal(text, &struct{ Result any }{result})
}

// addSubscribers adds a range of IMSIs that no test has used, and returns the first.
func (e *ella) addSubscribers(t *testing.T, count int) (first string) {
	t.Helper()
	imsi := func(n int) string { return fmt.Sprintf("00101%010d", n) }
	first = imsi(e.subscribers + 1)
	for range count {
		e.subscribers++
		e.call(t, http.MethodPost, "subscribers", object{
			"imsi": imsi(e.subscribers), "key": key, "opc": opc, "sequenceNumber": "000000000022", "profile_name": "default",
		})
	}
	return first
}

func (e *ella) setSlice(t *testing.T, sd string) {
	t.Helper()
	e.call(t, http.MethodPut, "slices/default", object{"sst": 1, "sd": sd})
}

// setCipher makes Ella insist on one ciphering algorithm.
func (e *ella) setCipher(t *testing.T, c cipher) {
	t.Helper()
	e.call(t, http.MethodPut, "operator/nas-security", object{"ciphering": []cipher{c}, "integrity": []string{"NIA2"}})
}

// count returns how many NGAP messages of a type Ella has logged.
func (e *ella) count(t *testing.T, messageType string) int {
	t.Helper()
	var events struct {
		Total int `json:"total_count"`
	}
	check(t, e.request(http.MethodGet, "ran/events?message_type="+messageType, nil, &events))
	return events.Total
}
