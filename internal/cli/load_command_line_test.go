package cli

import "testing"

func TestCommandLineKeepsNoSecret(t *testing.T) {
	cmd := httpLoadCommand()
	err := cmd.ParseFlags([]string{
		"http://me:hunter2@127.0.0.1:1/hunter2?key=hunter2", "--rate", "50", "-H", "Authorization: hunter2", "-d", "hunter2",
		"--require", "p99<20ms", "--capacity", "--out", "results",
	})
	if err != nil {
		t.Fatal(err)
	}
	const want = "load http://…@127.0.0.1:1/… --rate 50 --header 'Authorization: …' --data … --require 'p99<20ms' --capacity"
	if got := commandLine(cmd); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestPublicAddress(t *testing.T) {
	for address, want := range map[string]string{
		"127.0.0.1:36412":         "127.0.0.1:36412",
		"https://[::1]:8443/":     "https://[::1]:8443/",
		"localhost?key=hunter2":   "localhost?…",
		"http://me:hun/ter2@host": "http://…",
	} {
		if got := publicAddress(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}
