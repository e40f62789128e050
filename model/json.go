package model

import "fmt"

// AppendJSON appends v to buf as compact JSON with sorted keys, implied values
// included. An absent value is null.
func (v *Value) AppendJSON(buf []byte) []byte {
	if v.Absent() {
		return append(buf, "null"...)
	}
	switch v.Type {
	case String:
		return appendJSONString(buf, v.Text)
	case List:
		buf = append(buf, '[')
		for i, item := range v.Items {
			if i > 0 {
				buf = append(buf, ',')
			}
			buf = item.AppendJSON(buf)
		}
		return append(buf, ']')
	case Map:
		buf = append(buf, '{')
		for i, f := range v.Fields {
			if i > 0 {
				buf = append(buf, ',')
			}
			buf = f.Value.AppendJSON(append(appendJSONString(buf, f.Key), ':'))
		}
		return append(buf, '}')
	default:
		return append(buf, v.Text...)
	}
}

// MarshalJSON implements json.Marshaler.
func (v *Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

// String returns v as compact JSON.
func (v *Value) String() string { return string(v.AppendJSON(nil)) }

func appendJSONString(buf []byte, s string) []byte {
	buf = append(buf, '"')
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			buf = append(buf, '\\', c)
		case c == '\n':
			buf = append(buf, '\\', 'n')
		case c < ' ':
			buf = fmt.Appendf(buf, `\u%04x`, c)
		default:
			buf = append(buf, c)
		}
	}
	return append(buf, '"')
}
