package knative

import (
	"errors"
	"slices"
	"strings"
)

// filter is one entry of a Trigger's filters. Each dialect that is set must hold.
type filter struct {
	Exact, Prefix, Suffix map[string]string
	All, Any              []filter
	Not                   *filter
	CESQL                 string
}

// filter joins a Trigger's two ways of filtering: filters overrides filter.attributes.
func (t triggerSpec) filter() filter {
	if len(t.Filters) > 0 {
		return filter{All: t.Filters}
	}
	exact := map[string]string{}
	for name, value := range t.Filter.Attributes {
		if value != "" { // An empty value stands for any.
			exact[name] = value
		}
	}
	return filter{Exact: exact}
}

func (f filter) check() error {
	if f.CESQL != "" {
		return errors.New("cesql filters need a cluster: use exact, prefix, suffix, all, any and not")
	}
	inner := slices.Concat(f.All, f.Any)
	if f.Not != nil {
		inner = append(inner, *f.Not)
	}
	for _, each := range inner {
		if err := each.check(); err != nil {
			return err
		}
	}
	return nil
}

func (f filter) matches(m message) bool {
	hold := func(wanted map[string]string, test func(value, want string) bool) bool {
		for name, want := range wanted {
			if value, present := m.attributes[name]; !present || !test(value, want) {
				return false
			}
		}
		return true
	}
	return hold(f.Exact, func(value, want string) bool { return value == want }) &&
		hold(f.Prefix, strings.HasPrefix) && hold(f.Suffix, strings.HasSuffix) &&
		!slices.ContainsFunc(f.All, func(each filter) bool { return !each.matches(m) }) &&
		(len(f.Any) == 0 || slices.ContainsFunc(f.Any, func(each filter) bool { return each.matches(m) })) &&
		(f.Not == nil || !f.Not.matches(m))
}
