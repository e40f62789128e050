//go:build e2e

package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"slices"
	"strconv"
	"time"
)

// A server is a program that runs until the test ends, or until stop is called.
type server struct {
	log   string
	ended chan struct{}
	stop  func()
}

func (w workspace) start(name, program string, args ...string) server {
	w.Helper()
	log, err := os.Create(w.path(name + ".log"))
	w.check(err)
	defer log.Close()
	cmd := w.command(program, args...)
	cmd.Stdout = log
	cmd.Stderr = log
	w.check(cmd.Start())
	s := server{log: name + ".log", ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // it is killed in the end
		close(s.ended)
	}()
	s.stop = func() {
		_ = cmd.Process.Kill() // it may have ended already
		<-s.ended
	}
	w.Cleanup(s.stop)
	return s
}

// freePorts returns ports of loopback that differ, and that nothing listens on.
func (w workspace) freePorts(n int) (ports []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		w.check(err)
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

// startClusters starts an API server for each name, all on one etcd, and gives each
// a context of that name. Tests that call it do not run in parallel, so that no
// other takes a port between its choice and its use.
func (w workspace) startClusters(names ...string) map[string]server {
	w.Helper()
	w.dir = w.home
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	w.check(err)
	der, err := x509.MarshalECPrivateKey(key)
	w.check(err)
	w.write("accounts.key", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der})))
	token := rand.Text()
	w.write("tokens.csv", token+",admin,admin,system:masters\n")
	w.run("kubectl", "config", "set-credentials", "admin", "--token="+token)

	ports := w.freePorts(2 + len(names))
	etcd := "http://127.0.0.1:" + ports[0]
	peer := "http://127.0.0.1:" + ports[1]
	w.start("etcd", "etcd", "--data-dir=etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	servers := map[string]server{}
	for i, name := range names {
		servers[name] = w.start(name, "kube-apiserver", "--etcd-servers="+etcd, "--etcd-prefix=/"+name, "--cert-dir="+name,
			"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+ports[2+i], "--endpoint-reconciler-type=none",
			"--token-auth-file=tokens.csv", "--authorization-mode=RBAC", "--service-cluster-ip-range=10.96.0.0/24",
			"--service-account-issuer=https://kubernetes.default.svc", "--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key")
		w.run("kubectl", "config", "set-cluster", name, "--server=https://127.0.0.1:"+ports[2+i], "--certificate-authority="+w.path(name+"/apiserver.crt"))
		w.run("kubectl", "config", "set-context", name, "--cluster="+name, "--user=admin")
	}
	for name, s := range servers {
		w.await(name, s)
	}
	return servers
}

func (w workspace) await(cluster string, s server) {
	w.Helper()
	for deadline := time.After(3 * time.Minute); ; {
		_, err := w.try("kubectl", "--context="+cluster, "get", "--raw=/readyz", "--request-timeout=10s")
		if err == nil {
			return
		}
		select {
		case <-time.After(500 * time.Millisecond):
			continue
		case <-s.ended:
		case <-deadline:
		}
		w.Fatalf("cluster %s did not start: %v\n%s\n%s", cluster, err, w.read(s.log), w.read("etcd.log"))
	}
}

func (w workspace) kubectl(cluster string, args ...string) string {
	w.Helper()
	return w.run("kubectl", append([]string{"--context=" + cluster}, args...)...)
}

// awaitCRDs returns once the cluster serves them all. kubectl's own wait for a
// condition fails on a CRD that has no conditions yet.
func (w workspace) awaitCRDs(cluster string) {
	w.Helper()
	w.kubectl(cluster, "wait", "customresourcedefinitions", "--all", "--for=jsonpath={.status.conditions[0].type}")
	w.kubectl(cluster, "wait", "customresourcedefinitions", "--all", "--for=condition=Established")
}

// apply applies as a sync agent does, and refuses unknown fields.
func (w workspace) apply(cluster string, args ...string) {
	w.Helper()
	w.kubectl(cluster, slices.Concat([]string{"apply", "--server-side", "--force-conflicts", "--validate=strict", "--field-manager=kustomize-controller"}, args)...)
}

// sync applies a cluster's folder of the output in rendered.
func (w workspace) sync(cluster string) {
	w.Helper()
	if folder := "rendered/clusters/" + cluster; w.glob(folder+"/*/*/*.yaml") != nil {
		w.apply(cluster, "--kustomize="+folder)
	}
}
