package apiserver

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/fleetc/fleetc/model"
)

// A format is a way that a string has to be spelled.
type format struct {
	noun     string                // completes "is not"
	problems func(string) []string // as Kubernetes words them
}

var (
	dnsLabel      = format{"a DNS label", validation.IsDNS1123Label}
	letterLabel   = format{"a DNS label that starts with a letter", validation.IsDNS1035Label}
	dnsName       = format{"a DNS name", validation.IsDNS1123Subdomain}
	qualifiedName = format{"a qualified name", validation.IsQualifiedName}
	labelValue    = format{"a valid label value", validation.IsValidLabelValue}
	dataKey       = format{"a valid key", validation.IsConfigMapKey}
	portName      = format{"a port name", validation.IsValidPortName}
	envName       = format{"a variable name", validation.IsRelaxedEnvVarName}
	headerName    = format{"an HTTP header name", validation.IsHTTPHeaderName}
	percentage    = format{"a number or a percentage", validation.IsValidPercent}
	pathSegment   = format{"a valid name", content.IsPathSegmentName}

	// Kubernetes takes these in any case.
	annotationKey = format{qualifiedName.noun, anyCase(validation.IsQualifiedName)}
	driverName    = format{"a driver name", anyCase(validation.IsDNS1123Subdomain)}
)

func anyCase(problems func(string) []string) func(string) []string {
	return func(text string) []string { return problems(strings.ToLower(text)) }
}

// value is the constraint that a string has the format. It passes over a number
// that stands in its place.
func (f format) value(c *checker, p *place) {
	if !p.value.Is(model.String) {
		return
	}
	if problems := f.problems(p.value.Text); len(problems) > 0 {
		c.Errorf(p, "invalid-value", "%s is not %s", p.name(), f.noun).Hint = brief(problems[0])
	}
}

// optional is value for a string that may be empty.
func (f format) optional(c *checker, p *place) {
	if p.value.AsString() != "" {
		f.value(c, p)
	}
}

// keys is the constraint that each key of a map has the format.
func (f format) keys(c *checker, p *place) {
	for _, field := range p.value.AsMap() {
		if problems := f.problems(field.Key); len(problems) > 0 {
			fault := c.Errorf(p.field(field.Key), "invalid-value", "the key %q is not %s", field.Key, f.noun)
			fault.Hint = brief(problems[0])
		}
	}
}

// brief cuts the examples and the regular expression off one of Kubernetes' messages.
func brief(problem string) string {
	problem, _, _ = strings.Cut(problem, " (e.g.")
	problem, _, _ = strings.Cut(problem, " (regex used")
	return problem
}

func mustText(what string, test func(string) bool) constraint {
	return must(what, func(v *model.Value) bool { return test(v.AsString()) })
}

func isIP(text string) bool { return netutils.ParseIPSloppy(text) != nil }

func isCIDR(text string) bool {
	_, _, err := netutils.ParseCIDRSloppy(text)
	return err == nil
}

// isRoutable is false of an address that means something only on one host or link.
func isRoutable(text string) bool {
	ip := netutils.ParseIPSloppy(text)
	return ip != nil && !ip.IsUnspecified() && !ip.IsLoopback() && !ip.IsLinkLocalUnicast() && !ip.IsLinkLocalMulticast()
}

func staysBelow(path string) bool { return !slices.Contains(strings.Split(path, "/"), "..") }

func isAbsolute(path string) bool { return strings.HasPrefix(path, "/") }

func isWebhookURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Scheme == "https" && u.Host != "" && u.User == nil && u.Fragment == "" && u.RawQuery == ""
}

func sign(quantity *model.Value) int {
	q, _ := parseQuantity(quantity)
	return q.Sign()
}

// share returns the number in "25%" or 25.
func share(v *model.Value) int {
	n, _ := strconv.Atoi(strings.TrimSuffix(v.Text, "%"))
	return n
}

var (
	natural    = atLeast(0)
	positive   = atLeast(1)
	portNumber = between(1, 65535)
	fileMode   = between(0, 0o777)
	unixID     = between(0, 1<<31-1)
	protocol   = oneOf("TCP UDP SCTP")

	nonEmpty     = mustText("not be empty", func(text string) bool { return text != "" })
	trimmed      = mustText("not start or end with a space", func(text string) bool { return text == strings.TrimSpace(text) })
	address      = mustText("be an IP address", isIP)
	routable     = mustText("be an IP address that is not unspecified, loopback or link-local", isRoutable)
	addressRange = mustText("be an address range, such as 10.0.0.0/8", isCIDR)
	absolutePath = mustText("start with a slash", isAbsolute)
	noParent     = mustText(`not contain ".."`, staysBelow)
	relativePath = mustText(`be a relative path without ".."`, func(path string) bool {
		return !isAbsolute(path) && staysBelow(path)
	})
	webhookURL = mustText("be an https URL without a user, a query or a fragment", isWebhookURL)

	naturalAmount  = must("not be negative", func(v *model.Value) bool { return sign(v) >= 0 })
	positiveAmount = must("be more than 0", func(v *model.Value) bool { return sign(v) > 0 })
	atMostAll      = must("not be over 100%", func(v *model.Value) bool { return v.Is(model.Number) || share(v) <= 100 })
)

func portOrName(c *checker, p *place) { c.hold(p, portNumber, portName.value) }

func countOrPercentage(c *checker, p *place) { c.hold(p, natural, percentage.value) }

func labelMap(c *checker, p *place) { c.hold(p, qualifiedName.keys, values(labelValue.value)) }
