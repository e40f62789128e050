// Package amend adds approvals to fleetc.yaml, and updates Inventories. It edits the text in place and
// writes nothing anew, so comments, layout, line endings and encoding stay as they are.
package amend

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Removals adds the entries, each a flow map, to allowRemovals in the configuration at path.
func Removals(path string, entries []string) error {
	return editFile(path, func(text string) (string, error) { return add(text, "allowRemovals", entries) })
}

// editFile makes the file if there is none. After an error the file is as it was.
func editFile(path string, edit func(text string) (string, error)) error {
	data, err := os.ReadFile(path)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return err
	}
	edited, err := editBytes(data, edit)
	if err != nil {
		return fmt.Errorf("%s: %w; make the change by hand", path, err)
	}
	if bytes.Equal(edited, data) {
		return nil
	}
	if isNew {
		return os.WriteFile(path, edited, 0o666)
	}
	return replace(path, edited)
}

func editBytes(data []byte, edit func(text string) (string, error)) ([]byte, error) {
	codec := encodingOf(data)
	text, err := codec.NewDecoder().Bytes(data)
	if err != nil {
		return nil, err
	}
	edited, err := edit(string(text))
	if err != nil {
		return nil, err
	}
	return codec.NewEncoder().Bytes([]byte(edited))
}

// encodingOf goes by the byte-order mark.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		return unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)
	case bytes.HasPrefix(data, []byte("\uFEFF")):
		return unicode.UTF8BOM
	default:
		return encoding.Nop
	}
}

// replace swaps the file's content in one step, and keeps its mode and any link to it.
func replace(path string, data []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	next, err := os.CreateTemp(filepath.Dir(target), ".fleetc-amend-*")
	if err != nil {
		return err
	}
	_, err = next.Write(data)
	err = errors.Join(err, next.Chmod(info.Mode().Perm()), next.Close())
	if err == nil {
		err = os.Rename(next.Name(), target)
	}
	if err != nil {
		return errors.Join(err, os.Remove(next.Name()))
	}
	return nil
}
