package input

// recentMap is a map of bounded size, which forgets old entries. New entries go into young.
// When young is full it becomes old, and the previous old is dropped.
type recentMap[K comparable, V any] struct{ young, old map[K]V }

// recentSize is how many entries a recent is sure to remember.
const recentSize = 1 << 17

func (r *recentMap[K, V]) get(key K) (V, bool) {
	if v, ok := r.young[key]; ok {
		return v, true
	}
	v, ok := r.old[key]
	return v, ok
}

// renew is like get, but it also makes the entry count as new.
func (r *recentMap[K, V]) renew(key K) (V, bool) {
	if v, ok := r.young[key]; ok {
		return v, true
	}
	v, ok := r.old[key]
	if ok {
		r.put(key, v)
	}
	return v, ok
}

func (r *recentMap[K, V]) put(key K, v V) {
	if len(r.young) == recentSize {
		r.young, r.old = r.old, r.young
		clear(r.young)
	}
	if r.young == nil {
		r.young = map[K]V{}
	}
	r.young[key] = v
}

func (r *recentMap[K, V]) remove(key K) {
	delete(r.young, key)
	delete(r.old, key)
}
