package session

import (
	"container/list"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"strconv"
	"sync"
	"time"
)

var (
	errFull      = &httpError{http.StatusServiceUnavailable, "there are too many sessions; see --max-sessions"}
	errNoSession = &httpError{http.StatusNotFound, "there is no such session; it may have expired"}
	errToken     = &httpError{http.StatusUnauthorized, `the session's token should come as "Authorization: Bearer TOKEN"`}
	errTooLarge  = &httpError{http.StatusRequestEntityTooLarge, "a body, and a session's data, may have 64 KiB"}
)

// A session is one user's state. Its Data is replaced and never changed, so a copy can be read without the lock.
type session struct {
	ID      string                     `json:"id"`
	Token   string                     `json:"token"`
	User    string                     `json:"user"`
	Version int                        `json:"version"`
	Data    map[string]json.RawMessage `json:"data"`
	Expires time.Time                  `json:"expires"`

	element *list.Element // in byAge; nil if it never expires
}

// A store holds the sessions. All have the same time to live, so the order of their last use is also that of
// expiry.
type store struct {
	ttl      time.Duration
	capacity int

	mu     sync.Mutex
	byID   map[string]*session
	byAge  list.List // the longest unused first
	counts Stats
}

func newStore(config Config) *store {
	s := &store{ttl: config.TTL, capacity: config.MaxSessions + config.Preload, byID: map[string]*session{}}
	for i := range config.Preload {
		n := strconv.Itoa(i)
		s.add("user-" + n).Data["number"] = json.RawMessage(n)
	}
	return s
}

// add makes a session that never expires. The caller must hold the lock, if the store is in use.
func (s *store) add(user string) *session {
	added := &session{ID: rand.Text(), Token: rand.Text(), User: user, Data: map[string]json.RawMessage{}}
	s.byID[added.ID] = added
	return added
}

func (s *store) open(user string) (session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.byID) >= s.capacity {
		return session{}, errFull
	}
	opened := s.add(user)
	opened.Expires = time.Now().Add(s.ttl)
	opened.element = s.byAge.PushBack(opened)
	s.counts.Logins++
	return *opened, nil
}

// find returns a live session, if the token is right. Clients cannot reach a preloaded one. The caller must hold
// the lock.
func (s *store) find(id, token string) (*session, error) {
	found := s.byID[id]
	if found == nil || found.element == nil || time.Now().After(found.Expires) {
		return nil, errNoSession
	}
	if !secretsEqual(token, found.Token) {
		return nil, errToken
	}
	return found, nil
}

// use renews a session, and merges changes into its data unless they are nil. A null removes a member.
func (s *store) use(id, token string, changes map[string]json.RawMessage) (session, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, err := s.find(id, token)
	if err != nil {
		return session{}, err
	}
	if changes != nil {
		data := maps.Clone(found.Data)
		size := 0
		maps.Copy(data, changes)
		for name, value := range data {
			if string(value) == "null" {
				delete(data, name)
			} else {
				size += len(name) + len(value)
			}
		}
		if size > maxBody {
			return session{}, errTooLarge
		}
		found.Data = data
		found.Version++
	}
	found.Expires = time.Now().Add(s.ttl)
	s.byAge.MoveToBack(found.element)
	return *found, nil
}

func (s *store) close(id, token string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, err := s.find(id, token)
	if err == nil {
		s.remove(found)
		s.counts.Deleted++
	}
	return err
}

// expire removes the sessions whose time is up.
func (s *store) expire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	for s.byAge.Len() > 0 {
		oldest := s.byAge.Front().Value.(*session)
		if oldest.Expires.After(now) {
			return
		}
		s.remove(oldest)
		s.counts.Expired++
	}
}

func (s *store) remove(old *session) {
	delete(s.byID, old.ID)
	s.byAge.Remove(old.element)
}

func (s *store) stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := s.counts
	stats.Sessions = len(s.byID)
	return stats
}
