package odb

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/fleetc/fleetc/model"
)

// An Entry is a line of a git tree. Unlike a model.Entry it can have any mode.
type Entry struct {
	Name string
	Mode filemode.FileMode
	Hash model.Hash
}

// IsDir reports whether the entry is a tree.
func (e Entry) IsDir() bool { return e.Mode == filemode.Dir }

func (e Entry) sortKey() string {
	if e.IsDir() {
		return e.Name + "/"
	}
	return e.Name
}

// Tree returns the entries of a tree, in git's order.
func (s *Store) Tree(hash model.Hash) ([]Entry, error) {
	data, err := s.Read(hash, plumbing.TreeObject)
	if err != nil {
		return nil, err
	}
	const typicalEntry = 32
	entries := make([]Entry, 0, len(data)/typicalEntry)
	for rest := string(data); rest != ""; rest = rest[len(hash):] {
		var octal, name string
		octal, rest, _ = strings.Cut(rest, " ")
		name, rest, _ = strings.Cut(rest, "\x00")
		mode, err := strconv.ParseUint(octal, 8, 32)
		leavesFolder := name == "" || name == "." || name == ".." || strings.Contains(name, "/")
		if err != nil || len(rest) < len(hash) || leavesFolder {
			return nil, fmt.Errorf("git tree %s is malformed; check the repository with git fsck", hash)
		}
		e := Entry{Name: name, Mode: filemode.FileMode(mode)}
		copy(e.Hash[:], rest)
		entries = append(entries, e)
	}
	return entries, nil
}

// EncodeTree sorts the entries and returns their tree object.
func EncodeTree(entries []Entry) (data []byte) {
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.sortKey(), b.sortKey()) })
	for _, e := range entries {
		data = append(strconv.AppendUint(data, uint64(e.Mode), 8), ' ')
		data = append(append(append(data, e.Name...), 0), e.Hash[:]...)
	}
	return data
}

// A Commit is the part of a git commit that fleetc reads.
type Commit struct {
	Tree    model.Hash
	Parent  string // the first; empty if there is none
	Author  string // name <email>
	Subject string
	footer  string // the message's last paragraph
}

// Commit returns the commit with a hexadecimal id.
func (s *Store) Commit(id string) (Commit, error) {
	data, err := s.Read(model.Hash(plumbing.NewHash(id)), plumbing.CommitObject)
	if err != nil {
		return Commit{}, err
	}
	var c Commit
	headers, message, _ := strings.Cut(strings.ToValidUTF8(string(data), "\ufffd"), "\n\n")
	for line := range strings.SplitSeq(headers, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			c.Tree = model.Hash(plumbing.NewHash(value))
		case "parent":
			c.Parent = cmp.Or(c.Parent, value)
		case "author":
			c.Author = value[:strings.LastIndexByte(value, '>')+1]
		}
	}
	paragraph, _, _ := strings.Cut(strings.TrimSpace(message), "\n\n")
	c.Subject = strings.Join(strings.Fields(paragraph), " ")
	c.footer = message[strings.LastIndex(message, "\n\n")+1:]
	return c, nil
}

// Trailer returns the value of a trailer of the message, or "".
func (c Commit) Trailer(key string) string {
	_, rest, _ := strings.Cut(c.footer, "\n"+key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}
