package oci

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/fleetc/fleetc/model/words"
)

// refuseStrangers fails if a job would replace an artifact that this output never held.
// The guard has not seen what that would take off the cluster.
func (m *mirror) refuseStrangers(jobs []*job) error {
	if m.opts.Overwrite {
		return nil
	}
	receipts, err := readReceipts(m.opts.Receipt)
	if err != nil {
		return err
	}
	strangers := slices.DeleteFunc(slices.Clone(jobs), func(j *job) bool {
		ownWork := m.outcomes[j.cluster].content.String() == j.held.content
		return !j.held.exists || ownWork || slices.Contains(receipts[m.client.repository(j.cluster)], j.held.content)
	})
	if len(strangers) > 0 && m.opts.History != nil {
		strangers, err = m.notInHistory(strangers)
	}
	if err != nil || len(strangers) == 0 {
		return err
	}
	var clusters []string
	for _, j := range strangers {
		clusters = append(clusters, j.cluster)
	}
	return fmt.Errorf("%s has artifacts for %s that this output never held, so the guard has not seen what replacing them removes\n"+
		"  render onto the output that they were pushed from, and push that\n"+
		"  or compare each with what its cluster would get, and then pass --overwrite", m.opts.Address, words.Some(clusters))
}

func (m *mirror) notInHistory(jobs []*job) ([]*job, error) {
	for tree, err := range m.opts.History {
		if err != nil {
			return nil, err
		}
		earlier, err := contents(tree)
		if err != nil {
			return nil, err
		}
		jobs = slices.DeleteFunc(jobs, func(j *job) bool {
			return earlier[j.cluster] != nil && earlier[j.cluster].Hash.String() == j.held.content
		})
		if len(jobs) == 0 {
			break
		}
	}
	return jobs, nil
}

// receipts has, for each repository, the contents that a folder may have left there.
type receipts map[string][]string

func readReceipts(path string) (receipts, error) {
	found := receipts{}
	data, err := os.ReadFile(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &found)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; restore or delete it", path, err)
	}
	return found, nil
}

// keepReceipts notes what each job's repository holds and is about to get. It comes
// before the push, so that a run that is killed leaves nothing unaccounted for.
func (m *mirror) keepReceipts(jobs []*job) error {
	if m.opts.Receipt == "" {
		return nil
	}
	kept, err := readReceipts(m.opts.Receipt)
	if err != nil {
		return err
	}
	if kept == nil { // the file says null
		kept = receipts{}
	}
	for _, j := range jobs {
		repository := m.client.repository(j.cluster)
		contents := []string{j.content.Hash.String()}
		if j.held.content != contents[0] && slices.Contains(kept[repository], j.held.content) {
			contents = append(contents, j.held.content)
		}
		kept[repository] = contents
	}
	data, _ := json.MarshalIndent(kept, "", "  ") // it has only strings
	staged := fmt.Sprint(m.opts.Receipt, ".", os.Getpid())
	if err := os.WriteFile(staged, append(data, '\n'), 0o666); err != nil {
		return fmt.Errorf("cannot note in the output folder what is pushed: %w", err)
	}
	return os.Rename(staged, m.opts.Receipt)
}
