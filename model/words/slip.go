package words

import (
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
)

// Slip returns the choice that word is surely a mistyping of, or "". It is stricter
// than [Nearest], since an error rests on it: prdo is a slip of prod, while eu-2 and
// eu-1, zone-a and zone-b, or us and uk are just different names.
func Slip(word string, choices []string) string {
	best := ""
	for _, choice := range choices {
		if choice != word && (best == "" || choice < best) && isSlip(word, choice) {
			best = choice
		}
	}
	return best
}

func isSlip(a, b string) bool {
	if max(len(a)-len(b), len(b)-len(a)) > 1 {
		return false
	}
	left := parts(a)
	right := parts(b)
	if len(left) != len(right) {
		return strings.Join(left, "") == strings.Join(right, "")
	}
	differing := 0
	for i := range left {
		if left[i] == right[i] {
			continue
		}
		differing++
		if differing > 1 || !oneKeyApart(left[i], right[i]) {
			return false
		}
	}
	return true
}

// parts returns the runs of letters and of digits in a name, in lower case.
func parts(name string) (runs []string) {
	isSeparator := func(r rune) bool { return strings.ContainsRune("-_./", r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(name), isSeparator) {
		start := 0
		for i := 1; i < len(word); i++ {
			if isDigit(word[i]) != isDigit(word[i-1]) {
				runs = append(runs, word[start:i])
				start = i
			}
		}
		runs = append(runs, word[start:])
	}
	return runs
}

func isDigit(c byte) bool { return unicode.IsDigit(rune(c)) }

// oneKeyApart is false for numbers and for short codes, of which any two may be meant.
func oneKeyApart(a, b string) bool {
	switch longer := max(len(a), len(b)); {
	case isDigit(a[0]) || isDigit(b[0]) || longer < 3:
		return false
	case longer == 3:
		return swapped(a, b)
	}
	return swapped(a, b) || levenshtein.Distance(a, b, nil) == 1
}
