package model

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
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

var (
	namesSecret    = regexp.MustCompile(`kind["']?\s*:\s*["']?Secret\b|secretGenerator|stringData`)
	patchesData    = regexp.MustCompile(`[pP]ath["']?\s*:\s*["']?/data\b`)
	namesConfigMap = regexp.MustCompile(`kind["']?\s*:\s*["']?ConfigMap\b`)
	onlySelects    = regexp.MustCompile(`(?m)^kind:\s*["']?(Cluster)?(PropagationPolicy|ResourcePlacement)\b`)
)

// mayHoldSecret is true of a Secret, of what holds or makes one, and of a patch
// that may reach into one.
func mayHoldSecret(document []byte) bool {
	return namesSecret.Match(document) && !onlySelects.Match(document) || patchesData.Match(document) && !namesConfigMap.Match(document)
}

// SourceLine returns the text of p's line, or "" if there is none to show.
//
// It shows nothing of a document that may hold a Secret's values. That is
// judged by the text alone, so that it also covers files that do not parse.
func (p Pos) SourceLine() string {
	if p.File == nil {
		return ""
	}
	text := p.File.Text
	var found []byte
	start, end, number := 0, 0, int32(0)
	for line := range bytes.Lines(text) {
		number++
		if bytes.HasPrefix(line, []byte("---")) {
			if number > p.Line {
				break
			}
			start = end
		}
		if number == p.Line {
			found = line
		}
		end += len(line)
	}
	if mayHoldSecret(text[start:end]) {
		return ""
	}
	return string(bytes.TrimRight(found, "\r\n"))
}
