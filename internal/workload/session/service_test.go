package session

import (
	"encoding/json"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"
)

func call(t *testing.T, s *Service, request, token, body string, want int) (got session) {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, w := httptest.NewRequest(method, path, strings.NewReader(body)), httptest.NewRecorder()
	r.Header.Set("Authorization", "Bearer "+token)
	s.ServeHTTP(w, r)
	if w.Code != want {
		t.Fatalf("%s: status %d, want %d: %s", request, w.Code, want, w.Body)
	}
	_ = json.Unmarshal(w.Body.Bytes(), &got)
	return got
}

func TestLifeOfASession(t *testing.T) {
	s := New(Config{TTL: time.Hour, MaxSessions: 1, Preload: 3, Password: "right"})
	const login = `{"user": "u", "password": "right"}`
	call(t, s, "POST /sessions", "", `{"user": "u", "password": "wrong"}`, 401)
	call(t, s, "POST /sessions", "", `{}`, 400)
	opened := call(t, s, "POST /sessions", "", login, 201)
	call(t, s, "POST /sessions", "", login, 503)

	path, token := " /sessions/"+opened.ID, opened.Token
	call(t, s, "GET"+path, "other", "", 401)
	call(t, s, "PATCH"+path, token, `{"a": 1, "b": [2]}`, 200)
	call(t, s, "PATCH"+path, token, `{"a": null}`, 200)
	call(t, s, "PATCH"+path, token, `[]`, 400)
	large := strings.Repeat("x", maxBody/2)
	call(t, s, "PATCH"+path, token, `{"c": "`+large+`"}`, 200)
	call(t, s, "PATCH"+path, token, `{"d": "`+large+`"}`, 413)
	if got := call(t, s, "GET"+path, token, "", 200); got.Version != 3 || len(got.Data) != 2 || string(got.Data["b"]) != "[2]" {
		t.Errorf("version %d with %d members, b = %s", got.Version, len(got.Data), got.Data["b"])
	}
	call(t, s, "DELETE"+path, token, "", 204)
	call(t, s, "GET"+path, token, "", 404)
	call(t, s, "GET /stats", "", "", 200)
	call(t, s, "GET /debug/pprof/", "", "", 404)
	if got, want := s.Stats(), (Stats{Requests: 13, Sessions: 3, Logins: 1, Deleted: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestOnlyUnusedSessionsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := New(Config{TTL: time.Minute, MaxSessions: 2})
		used := call(t, s, "POST /sessions", "", `{"user": "u"}`, 201)
		idle := call(t, s, "POST /sessions", "", `{"user": "u"}`, 201)
		for range 2 {
			time.Sleep(40 * time.Second)
			call(t, s, "GET /sessions/"+used.ID, used.Token, "", 200)
		}
		call(t, s, "GET /sessions/"+idle.ID, idle.Token, "", 404)
		s.store.expire()
		if s.Stats().Expired != 1 || s.Stats().Sessions != 1 {
			t.Errorf("%+v", s.Stats())
		}
	})
}

func TestLeakIsExact(t *testing.T) {
	s := New(Config{Leak: 40})
	for range 320 {
		call(t, s, "GET /", "", "", 200)
	}
	var lost uintptr
	for b := s.leak.lost; b != nil; b = b.next {
		lost += unsafe.Sizeof(*b)
	}
	if lost != 320*40 {
		t.Errorf("lost %d bytes, want %d", lost, 320*40)
	}
}
