package apiserver

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/fleetc/fleetc/model"
)

var hostName = format{"a host name", func(host string) []string {
	if strings.Contains(host, "*") {
		return validation.IsWildcardDNS1123Subdomain(host)
	}
	return validation.IsDNS1123Subdomain(host)
}}

var notAddress = mustText("be a name, not an IP address", func(host string) bool { return !isIP(host) })

func networkConstraints() constraints {
	reference := []constraint{need("kind name", pathSegment.value), on("apiGroup", dnsName.value)}
	return constraints{
		"networking.IngressSpec": {anyOf("rules defaultBackend"), on("ingressClassName", dnsName.value)},
		"networking.IngressTLS":  {on("hosts", items(hostName.value)), on("secretName", dnsName.value)},
		"networking.IngressRule": {
			on("host", notAddress, hostName.value),
			on("http", need("paths")),
		},
		"networking.HTTPIngressPath": {
			need("pathType", oneOf("Exact Prefix ImplementationSpecific")),
			on("path", absolutePath),
			provided(is("pathType", "Exact", "Prefix"),
				need("path", mustText(`not have "//", "%2f", or "." or ".." as a segment`, isPlainPath))),
		},
		"networking.IngressBackend": {exactlyOne("service resource"), on("resource", reference...)},
		"networking.IngressServiceBackend": {
			need("name", dnsLabel.value, until(36, letterLabel.value)),
			within("port", exactlyOne("name number"), on("name", portName.value), on("number", portNumber)),
		},
		"networking.IngressClassSpec": {
			need("controller", atMost(250), mustText("have a domain, as in example.com/ingress", hasDomain)),
			on("parameters", append([]constraint{
				on("scope", oneOf("Cluster Namespace")),
				provided(is("scope", "Namespace"), need("namespace", dnsLabel.value)),
				provided(is("scope", "", "Cluster"), forbid("namespace", "unless scope is Namespace")),
			}, reference...)...),
		},
		"networking.NetworkPolicySpec": {on("policyTypes", atMost(2), items(oneOf("Ingress Egress")))},
		"networking.NetworkPolicyPort": {
			on("protocol", protocol),
			on("port", portOrName),
			on("endPort", portNumber),
			provided(has("endPort"), need("port", startsPortRange)),
		},
		"networking.NetworkPolicyPeer": {
			anyOf("podSelector namespaceSelector ipBlock"),
			provided(has("ipBlock"), forbid("podSelector namespaceSelector", "beside ipBlock")),
		},
		"networking.IPBlock":         {need("cidr", addressRange), on("except", items(addressRange, insideBlock))},
		"networking.ServiceCIDRSpec": {need("cidrs", atMost(2), items(addressRange))},
	}
}

func isPlainPath(path string) bool {
	for _, odd := range []string{"/./", "/../", "%2f", "%2F"} {
		if strings.Contains(path+"/", odd) {
			return false
		}
	}
	return !strings.Contains(path, "//")
}

func startsPortRange(c *checker, port *place) {
	if !port.value.Is(model.Number) || intOr(port.value, 0) > intOr(port.parent.value.Get("endPort"), 0) {
		c.Errorf(port, "invalid-value", "port must be a number, and at most endPort")
	}
}

func insideBlock(c *checker, except *place) {
	_, block, blockErr := netutils.ParseCIDRSloppy(except.parent.parent.value.Get("cidr").AsString())
	_, part, partErr := netutils.ParseCIDRSloppy(except.value.Text)
	if blockErr != nil || partErr != nil {
		return
	}
	blockBits, _ := block.Mask.Size()
	partBits, _ := part.Mask.Size()
	if !block.Contains(part.IP) || partBits <= blockBits {
		c.Errorf(except, "invalid-value", "an exception must be a smaller range inside cidr")
	}
}
