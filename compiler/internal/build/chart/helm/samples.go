package helm

import (
	"encoding/base64"
	"math/big"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"
)

// SaltedSample starts the sample of a hash or ciphertext that has a random salt.
const SaltedSample = "SaltedSample"

// A sampler stands in for each function that makes up a value. To call the real ones
// twice would not do: a year, or a number below three, often comes out the same.
type sampler struct {
	take   Take
	result *Result
}

// pick returns what the take gives, and notes that a value was made up.
func pick[T any](s sampler, first, second T) T {
	s.result.MakesUp = true
	if s.take == FirstSample {
		return first
	}
	return second
}

func (s sampler) functions() template.FuncMap {
	original := sprig.TxtFuncMap()
	inZone := original["dateInZone"].(func(string, any, string) string)
	dateInZone := func(layout string, date any, zone string) string { return inZone(layout, s.orNow(date), zone) }
	salted := func(...string) string { return SaltedSample + s.letters(20) }
	certificate := func(...any) sampleCertificate { return sampleCertificate{s.letters(40), s.letters(41)} }
	return template.FuncMap{
		"randAlphaNum": s.letters,
		"randAlpha":    s.letters,
		"randAscii":    s.letters,
		"randNumeric":  func(count int) string { return strings.Repeat(pick(s, "1", "2"), max(count, 0)) },
		"randBytes":    func(count int) string { return base64.StdEncoding.EncodeToString([]byte(s.letters(count))) },
		"randInt":      func(low, high int) int { return pick(s, low, low+primeBelow(high-low)) },
		"shuffle":      s.shuffle,
		"uuidv4":       s.uuid,

		"bcrypt":     salted,
		"htpasswd":   salted,
		"encryptAES": salted,

		"genPrivateKey":            func(string) string { return s.letters(42) },
		"genCA":                    certificate,
		"genCAWithKey":             certificate,
		"genSelfSignedCert":        certificate,
		"genSelfSignedCertWithKey": certificate,
		"genSignedCert":            certificate,
		"genSignedCertWithKey":     certificate,

		"now":            s.now,
		"ago":            func(any) string { return pick(s, "1s", "2h3m4s") },
		"date":           func(layout string, date any) string { return dateInZone(layout, date, "UTC") },
		"dateInZone":     dateInZone,
		"date_in_zone":   dateInZone,
		"htmlDate":       func(date any) string { return dateInZone(time.DateOnly, date, "UTC") },
		"htmlDateInZone": func(date any, zone string) string { return dateInZone(time.DateOnly, date, zone) },
		"durationRound": func(duration any) string {
			if _, sinceThen := duration.(time.Time); sinceThen {
				return pick(s, "1s", "2h")
			}
			return original["durationRound"].(func(any) string)(duration)
		},
	}
}

type sampleCertificate struct{ Cert, Key string }

func (s sampler) letters(count int) string { return strings.Repeat(pick(s, "a", "b"), max(count, 0)) }

func (s sampler) uuid() string {
	return strings.ReplaceAll("xxxxxxxx-xxxx-4xxx-xxxx-xxxxxxxxxxxx", "x", s.letters(1))
}

func (s sampler) shuffle(text string) string {
	runes := []rune(text)
	cut := min(1, len(runes))
	return pick(s, text, string(slices.Concat(runes[cut:], runes[:cut])))
}

// now gives two times that differ in every part, with today between them.
func (s sampler) now() time.Time {
	return pick(s, time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC), time.Date(2142, 11, 22, 17, 38, 49, 987654321, time.UTC))
}

// orNow follows Sprig, which takes anything that is no date for the present.
func (s sampler) orNow(date any) any {
	switch date.(type) {
	case time.Time, *time.Time, int, int32, int64:
		return date
	}
	return s.now()
}

// primeBelow returns a distance between two samples that neither a division nor a
// remainder is likely to hide: the largest prime below n, or else all there is.
func primeBelow(n int) int {
	distance := max(n-1, 0)
	for distance > 2 && !big.NewInt(int64(distance)).ProbablyPrime(0) {
		distance--
	}
	return distance
}
