// Package e2e tests the fleetc binary against real programs: git, flux, kustomize,
// kubectl, and API servers that it starts on loopback. No controller runs, so the
// tests play the sync agent and write each status themselves.
//
// The tests have the build tag e2e. `make e2e` installs the programs and runs them.
package e2e
