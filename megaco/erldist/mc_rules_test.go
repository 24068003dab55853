package erldist

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/busyhour/busyhour/megaco"
	"github.com/busyhour/busyhour/megaco/internal/kit"
	"github.com/busyhour/busyhour/megaco/internal/megacotest"
	"github.com/busyhour/busyhour/megaco/text"
)

// These tests hold the reader and the writer to mc_rules.txt, by applying its
// rules to trees in the most literal way.

// A tree is a term. Its bytes are head, those of its items, and tail.
type tree struct {
	head, tail string
	items      []tree
	hole       string // its letter, in a pattern
}

func (t tree) appendTo(b []byte) []byte {
	b = append(b, t.head...)
	for _, item := range t.items {
		b = item.appendTo(b)
	}
	return append(b, t.tail...)
}

func (t tree) message() []byte { return t.appendTo([]byte{tagVersion}) }

func leaf(write func(*writer)) tree {
	var w writer
	write(&w)
	return tree{head: string(w.b)}
}

func tupleOf(items []tree) tree {
	return tree{head: string([]byte{tagTuple, byte(len(items))}), items: items}
}

func listOf(items []tree) tree {
	t := leaf(func(w *writer) { w.list(copied, len(items)) })
	if len(items) == 0 {
		return tree{head: string(rune(tagNil))}
	}
	t.items, t.tail = items, string(rune(tagNil))
	return t
}

// readTree reads one term, in the encoding that the writer uses.
func readTree(r *reader) tree {
	start := r.pos
	readItems := func(n int) (items []tree) {
		for range n {
			items = append(items, readTree(r))
		}
		return items
	}
	switch r.tag() {
	case tagTuple:
		return tupleOf(readItems(int(r.take(2)[1])))
	case tagList, tagNil:
		defer r.endList(copied)
		return listOf(readItems(r.list(copied)))
	case tagAtom:
		r.atom()
	case tagString:
		r.borrowString()
	default:
		r.uint32()
	}
	return tree{head: r.src[start:r.pos]}
}

// parseTree reads the first term of tokens, in the notation of mc_rules.txt, and returns those after it.
func parseTree(tokens []string) (tree, []string) {
	token, rest := tokens[0], tokens[1:]
	number, notNumber := strconv.Atoi(token)
	switch {
	case token == "{" || token == "[":
		var items []tree
		for rest[0] != "}" && rest[0] != "]" {
			var item tree
			item, rest = parseTree(rest)
			items = append(items, item)
		}
		if token == "{" {
			return tupleOf(items), rest[1:]
		}
		return listOf(items), rest[1:]
	case token[0] == '"':
		return leaf(func(w *writer) { w.string(strings.Trim(token, `"`)) }), rest
	case notNumber == nil:
		return leaf(func(w *writer) { w.integer(uint32(number)) }), rest
	case token == "-":
		return tree{head: plainNoValue}, rest
	case len(token) == 1:
		return tree{hole: token}, rest
	}
	return tree{head: string([]byte{tagAtom, 0, byte(len(token))}) + token}, rest
}

func treeOf(notation string) tree {
	t, _ := parseTree(strings.Fields(spaceBrackets.Replace(notation)))
	return t
}

type literalRule struct {
	left    []string
	pattern tree
}

func literalRules() (rules []literalRule) {
	for line := range strings.Lines(ruleText) {
		if left, right, isRule := strings.Cut(line, " : "); isRule {
			rules = append(rules, literalRule{strings.Fields(left), treeOf(right)})
		}
	}
	return rules
}

// match reports whether t fits pattern, and appends what is in its holes.
func match(pattern, t *tree, holes *[]tree) bool {
	if pattern.hole != "" {
		*holes = append(*holes, *t)
		return true
	}
	if pattern.head != t.head {
		return false
	}
	for i := range pattern.items {
		if !match(&pattern.items[i], &t.items[i], holes) {
			return false
		}
	}
	return true
}

// A rewriter applies the rules. With a random source it picks among all that match, and not the first.
type rewriter struct {
	rules  []literalRule
	random *rand.Rand
	used   map[string]bool
}

func (r *rewriter) rewrite(t tree) tree {
	var chosen *literalRule
	var content []tree
	matches := 0
	for i := range r.rules {
		var holes []tree
		rule := &r.rules[i]
		if rule.pattern.head != t.head {
			continue
		}
		if match(&rule.pattern, &t, &holes) && hasLists(rule.left[1:], holes) {
			matches++
			if matches == 1 || r.random != nil && r.random.IntN(matches) == 0 {
				chosen, content = rule, holes
			}
		}
	}
	if chosen == nil || r.random != nil && r.random.IntN(20) == 0 {
		return r.rewriteWithin(t)
	}
	r.used[chosen.left[0]] = true
	items := []tree{treeOf(chosen.left[0])}
	for i, hole := range chosen.left[1:] {
		if hole[0] != '=' {
			content[i] = r.rewriteItems(content[i], len(hole)-1)
		}
		items = append(items, content[i])
	}
	return tupleOf(items)
}

// rewriteWithin copies t. A random rewriter goes on into it, as the reader allows.
func (r *rewriter) rewriteWithin(t tree) tree {
	if r.random != nil {
		t.items = slices.Clone(t.items)
		for i := range t.items {
			if i > 0 || t.head[0] == tagList {
				t.items[i] = r.rewrite(t.items[i])
			}
		}
	}
	return t
}

// rewriteItems rewrites what lies so many lists down in t.
func (r *rewriter) rewriteItems(t tree, depth int) tree {
	if depth == 0 {
		return r.rewrite(t)
	}
	if t.head[0] == tagList {
		t.items = slices.Clone(t.items)
		for i := range t.items {
			t.items[i] = r.rewriteItems(t.items[i], depth-1)
		}
	}
	return t
}

// hasLists reports whether each hole marked + has a list.
func hasLists(marks []string, holes []tree) bool {
	for i, mark := range marks {
		if tag := holes[i].head[0]; mark[0] == '+' && tag != tagList && tag != tagNil && tag != tagString {
			return false
		}
	}
	return true
}

// messageOfConstants has each string of the rules as a name, with each as its value, in all places that take one.
func messageOfConstants() *megaco.Message {
	words := regexp.MustCompile(`"[^"]*"`).FindAllString(ruleText, -1)
	slices.Sort(words)
	words = slices.Compact(words)
	var parameters []megaco.Parameter
	var lines megaco.Session
	var packages []megaco.Package
	for _, quoted := range words {
		name := megaco.Value(quoted).Text()
		parameters = append(parameters, megaco.Parameter{Name: kit.Lower(name), Values: []megaco.Value{"1", "2"}})
		packages = append(packages, megaco.Package{Name: name, Version: 1}, megaco.Package{Name: name, Version: 2})
		for _, value := range words {
			parameters = append(parameters, megaco.Set(name, megaco.Value(value)))
			lines = append(lines, megaco.Line{Type: name, Value: megaco.Value(value).Text()})
		}
	}
	ids := []megaco.TerminationID{"*", "$", "a/*"}
	command := megaco.Command{Verb: megaco.Add, Terminations: ids, Descriptors: megaco.Descriptors{
		&megaco.Media{
			State:   &megaco.TerminationState{Properties: parameters},
			Streams: []megaco.Stream{{Local: &megaco.SDP{Sessions: []megaco.Session{lines}}}},
		},
		&megaco.Events{Events: []megaco.Event{{Name: "g/cause", Parameters: parameters}}},
		&megaco.Packages{Packages: packages},
	}}
	reply := &megaco.Reply{Actions: []megaco.Action{{Commands: []megaco.Command{command}}}}
	return &megaco.Message{Version: 1, From: megaco.Address{Device: "gw"}, Transactions: megaco.Transactions{reply}}
}

// written returns the encoding of m.
func written(t *testing.T, m *megaco.Message, form Form) []byte {
	t.Helper()
	b, err := Append(nil, m, form)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// randomSamples is how many random messages the tests use. The build tag slow raises it.
var randomSamples uint64 = 300

// eachSample calls check with messages, and their plain terms.
func eachSample(t *testing.T, check func(m *megaco.Message, plain tree)) {
	t.Helper()
	samples := []*megaco.Message{messageOfConstants()}
	for _, rare := range []string{
		"!/2 gw T=1{C=1{S=a,AV=a{AT{M{O{MO}}}},MF=a{M{L{v=0}}}}}",
		"!/3 gw P=1{C=1{MF=a}}",
		"!/3 gw T=1{C=1{AV=a{AT{}},CA{IEPS,CT{nt/jit}},AV=a{AT{M{O{MO}},SG{al/ri}}}}}",
	} {
		m := new(megaco.Message)
		if err := text.Unmarshal([]byte(rare), m); err != nil {
			t.Fatal(err)
		}
		samples = append(samples, slices.Repeat([]*megaco.Message{m}, 100)...)
	}
	for seed := range randomSamples {
		samples = append(samples, megacotest.Random(seed, false))
	}
	for _, m := range samples {
		var r reader
		r.start(string(written(t, m, Plain)))
		check(m, readTree(&r))
	}
}

func TestTheWriterTakesTheFirstRuleThatMatches(t *testing.T) {
	first := rewriter{rules: literalRules(), used: map[string]bool{}}
	eachSample(t, func(m *megaco.Message, plain tree) {
		if got, want := written(t, m, MC), first.rewrite(plain).message(); !bytes.Equal(got, want) {
			t.Fatalf("\n got %q\nwant %q", got, want)
		}
	})
}

// readsAlike checks that both terms give one message, and are of one size to the limit.
func readsAlike(t *testing.T, numbered, plain []byte) {
	t.Helper()
	var got, want megaco.Message
	err := errors.Join(Unmarshal(plain, &want), Unmarshal(numbered, &got, megaco.Limits{MaxSize: len(plain)}))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%q is not read as %q: %v", numbered, plain, err)
	}
	if err := Unmarshal(numbered, &got, megaco.Limits{MaxSize: len(plain) - 1}); !errors.Is(err, megaco.ErrLimit) {
		t.Fatalf("%.200q stands for %d bytes, and one less is allowed: %v", numbered, len(plain), err)
	}
}

func TestTheReaderTakesAnyRuleThatMatches(t *testing.T) {
	used := map[string]bool{}
	first := rewriter{rules: literalRules(), used: used}
	anyRule := rewriter{rules: first.rules, used: used, random: rand.New(rand.NewPCG(1, 1))}
	check := func(plain tree) {
		readsAlike(t, first.rewrite(plain).message(), plain.message())
		readsAlike(t, anyRule.rewrite(plain).message(), plain.message())
	}
	eachSample(t, func(_ *megaco.Message, plain tree) { check(plain) })

	// The writer has these names only in lower case, so no sample reaches their rules.
	causes := `{EventParameter "Failurecause" ["x"] -} {EventParameter "type" ["est"] -}`
	for _, cause := range []string{"NR", "UR", "FT", "FP", "IW", "UN"} {
		causes += ` {EventParameter "Generalcause" ["` + cause + `"] -}`
	}
	for range 100 { // enough for the random rewriter to pick each rule
		check(treeOf(`{MegacoMessage - {Message 1 {deviceName "gw"} {transactions [{transactionRequest {TransactionRequest 1 [
			{ActionRequest 0 - - [{CommandRequest {notifyReq {NotifyRequest [{megaco_term_id false ["a"]}]
			{ObservedEventsDescriptor 1 [{ObservedEvent "g/cause" - [` + causes + `] -}]} -}} - -}]}]}}]}}}`))
	}

	var unused []string
	for _, rule := range anyRule.rules {
		if !used[rule.left[0]] {
			unused = append(unused, rule.left[0])
		}
	}
	if want := []string{"644"}; !slices.Equal(unused, want) { // TerminationID, which the reader refuses
		t.Errorf("no sample has the forms %s", unused)
	}
}
