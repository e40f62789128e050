package model

import (
	"cmp"
	"fmt"
)

// A File is a text that positions point into.
type File struct {
	Path string // as the user would type it
	Text []byte // UTF-8, without a byte-order mark; nil if there is nothing to show
}

// A Pos is a place in a file. Lines and columns count from 1, and columns are
// in characters. The zero Pos is nowhere.
type Pos struct {
	File      *File
	Line, Col int32
}

// Path returns the path of p's file, or "" if p is nowhere.
func (p Pos) Path() string {
	if p.File == nil {
		return ""
	}
	return p.File.Path
}

// String returns "path:line:col", or "" if p is nowhere.
func (p Pos) String() string {
	if p.File == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d", p.File.Path, p.Line, p.Col)
}

// Compare orders positions by path, line and column.
func (p Pos) Compare(q Pos) int {
	return cmp.Or(cmp.Compare(p.Path(), q.Path()), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Col, q.Col))
}
