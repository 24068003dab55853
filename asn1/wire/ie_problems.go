package wire

import (
	"reflect"

	"github.com/busyhour/busyhour/asn1"
)

// IEProblems lists the problems with information elements that decoding met anywhere in *v. It
// implements the generated method IEProblems_.
func IEProblems(v any) []asn1.IEProblem {
	return appendProblemsIn(nil, reflect.ValueOf(v))
}

// appendProblemsIn searches v for containers that have an Unknown, and appends their problems.
func appendProblemsIn(problems []asn1.IEProblem, v reflect.Value) []asn1.IEProblem {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.Type() == reflect.TypeFor[*Unknown]() {
			return (*Unknown)(v.UnsafePointer()).appendProblems(problems)
		}
		return appendProblemsIn(problems, v.Elem())
	case reflect.Struct:
		for i := range v.NumField() {
			problems = appendProblemsIn(problems, v.Field(i))
		}
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			break
		}
		for i := range v.Len() {
			problems = appendProblemsIn(problems, v.Index(i))
		}
	}
	return problems
}

// appendProblems appends the problems of one container: first those of the IEs that came, and then
// the missing IEs.
func (u *Unknown) appendProblems(problems []asn1.IEProblem) []asn1.IEProblem {
	if u == nil || u.set == nil {
		return problems
	}

	var came IEMask
	previous := -1
	for _, e := range u.ies {
		problem := asn1.IEProblem{ID: e.id, Criticality: asn1.Criticality(e.criticality)}
		slot := u.set.slotOf(e.id)
		if slot < 0 {
			problem.Kind = asn1.IEUnknown
			problems = append(problems, problem)
			continue
		}

		problem.Name = u.set.IEs[slot].Name
		switch {
		case e.slot < 0:
			problem.Kind = asn1.IEBroken
		case came.has(slot):
			problem.Kind = asn1.IERepeated
		case slot < previous:
			problem.Kind = asn1.IEOutOfOrder
		}
		if problem.Kind != 0 {
			problems = append(problems, problem)
		}
		if !came.has(slot) {
			previous = slot
		}
		came.set(slot)
	}

	for slot, ie := range u.set.IEs {
		if u.set.Mandatory.has(slot) && !came.has(slot) {
			criticality := asn1.Criticality(ie.Criticality)
			problems = append(problems, asn1.IEProblem{Kind: asn1.IEMissing, ID: ie.ID, Name: ie.Name, Criticality: criticality})
		}
	}
	return problems
}
