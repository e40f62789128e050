package script

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"github.com/fleetc/fleetc/compiler/internal/value/decode"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/model/secret"
)

// chunk is the name that Lua gives the script in its messages.
const chunk = "script"

// maxScript is the longest script that is compiled, in bytes.
const maxScript = 256 << 10

// A program is one compiled script. It is safe for concurrent use.
type program struct {
	owner    model.ID     // the customization
	source   *model.Value // its text, and where that is
	function string       // the global that it must define
	proto    *lua.FunctionProto
	// overran is set once a call has passed a limit. A thousand more objects
	// would each take as long to fail, so the program is not run again.
	overran atomic.Pointer[fault]
}

// A fault is why a script failed, and at which of its lines; 0 if at none.
type fault struct {
	line    int
	message string
}

// compile returns the program, or nil after reporting why there is none.
func compile(owner model.ID, source *model.Value, function string, d *decode.Decoder) *program {
	if len(source.Text) > maxScript {
		d.Errorf(source, "invalid-value", "a script has at most %d KiB", maxScript>>10)
		return nil
	}
	p := &program{owner: owner, source: source, function: function}
	statements, err := parse.Parse(strings.NewReader(source.Text), chunk)
	if err == nil {
		p.proto, err = lua.Compile(meter(statements), chunk)
	}
	if err == nil {
		return p
	}
	f := fault{message: err.Error()}
	if syntax, ok := errors.AsType[*parse.Error](err); ok {
		f = fault{syntax.Pos.Line, fmt.Sprintf("%s near %q", syntax.Message, syntax.Token)}
		if syntax.Pos.Line == parse.EOF {
			last := strings.Count(strings.TrimSpace(source.Text), "\n") + 1
			f = fault{last, syntax.Message + " at its end"}
		}
	} else if compiling, ok := errors.AsType[*lua.CompileError](err); ok {
		f = fault{compiling.Line, compiling.Message}
	}
	pos, message := p.locate(f)
	d.Errorf(source, "invalid-value", "the script is not valid Lua: %s", message).Pos = pos
	return nil
}

// A call is what a program is run on.
type call struct {
	object   *model.Object
	root     *model.Value // the first argument
	replicas *int64       // the second, if there is one
	now      time.Time
}

// results are what a function returned.
type results struct {
	first, second lua.LValue
	budget        *budget
}

// run calls p's function and reads what it returns. After a fault, which it
// reports, it returns false.
func run[T any](p *program, c call, read func(results) (T, error), diags *model.Diagnostics) (value T, ok bool) {
	f := p.overran.Load()
	if f == nil {
		var r results
		r, f = p.callInTime(c)
		if f == nil {
			value, err := read(r)
			if err == nil {
				return value, true
			}
			f = &fault{p.definition(), err.Error()}
		}
	}
	pos, message := p.locate(*f)
	if f == p.overran.Load() {
		diags.Errorf(pos, "script-failed", "%s is stopped: %s", p.function, message).About(p.owner)
		return value, false
	}
	message = secret.Redactor{Known: secret.In(c.root)}.Message(message)
	diags.Errorf(pos, "script-failed", "%s fails on %s: %s", p.function, c.object.ID, message).
		About(c.object.ID).See(c.object.Pos(), "the object is here")
	return value, false
}

// callInTime gives up on a call whose steps do not end. The library matches a
// pattern in one step, and that can take years.
func (p *program) callInTime(c call) (results, *fault) {
	const patience = 5 * time.Second
	b := newBudget(c.now)
	var r results
	var f *fault
	done := make(chan struct{})
	go func() {
		defer close(done)
		r, f = p.call(c, b)
	}()
	select {
	case <-done:
		return r, f
	case <-time.After(patience):
		b.abandoned.Store(true)
		line := cmp.Or(int(b.matchingAt.Load()), p.definition())
		return results{}, p.overrun(fault{line, fmt.Sprintf("it takes more than %s", patience)})
	}
}

// overrun returns the first limit that any call has passed.
func (p *program) overrun(f fault) *fault {
	p.overran.CompareAndSwap(nil, &f)
	return p.overran.Load()
}

func (p *program) call(c call, b *budget) (results, *fault) {
	state := newState(b)
	defer state.Close()
	failed := func(err error) *fault {
		if b.passed != nil {
			return p.overrun(*b.passed)
		}
		return new(readError(err))
	}
	top := lua.P{Fn: state.NewFunctionFromProto(p.proto), Protect: true}
	if err := state.CallByParam(top, meterFunctions(state)...); err != nil {
		return results{}, failed(err)
	}
	function, defined := state.GetGlobal(p.function).(*lua.LFunction)
	if !defined {
		return results{}, &fault{message: "the script defines no global function of that name"}
	}
	arguments := []lua.LValue{toLua(state, c.root)}
	if c.replicas != nil {
		arguments = append(arguments, lua.LNumber(*c.replicas))
	}
	if err := state.CallByParam(lua.P{Fn: function, NRet: 2, Protect: true}, arguments...); err != nil {
		return results{}, failed(err)
	}
	if b.passed != nil { // the script caught the error
		return results{}, p.overrun(*b.passed)
	}
	return results{first: state.Get(-2), second: state.Get(-1), budget: b}, nil
}

var linePrefix = regexp.MustCompile(chunk + `:(\d+): ?`)

// lineIn returns the first line of the script that one of Lua's messages names, or 0.
func lineIn(message string) int {
	match := linePrefix.FindStringSubmatch(message)
	if match == nil {
		return 0
	}
	line, _ := strconv.Atoi(match[1])
	return line
}

func readError(err error) fault {
	raised, ok := errors.AsType[*lua.ApiError](err)
	if !ok {
		return fault{message: err.Error()}
	}
	message := "it raises " + describe(raised.Object)
	if lua.LVCanConvToString(raised.Object) {
		message = raised.Object.String()
	}
	line := lineIn(message + raised.StackTrace)
	message = strings.Join(strings.Fields(linePrefix.ReplaceAllString(message, "")), " ")
	return fault{line, fmt.Sprintf("%.300s", message)}
}

// definition returns the line at which the function is first named.
func (p *program) definition() int {
	before, _, found := strings.Cut(p.source.Text, p.function)
	if !found {
		return 0
	}
	return strings.Count(before, "\n") + 1
}

// locate returns where a fault is in the source file. If the script's lines are
// not the file's, as in a quoted string, the message names the line instead.
func (p *program) locate(f fault) (model.Pos, string) {
	lines := strings.SplitAfter(p.source.Text, "\n")
	if f.line < 1 || f.line > len(lines) {
		return p.source.Pos, f.message
	}
	if pos, found := findLine(p.source.Pos, strings.Join(lines[:f.line-1], ""), lines[f.line-1]); found {
		return pos, f.message
	}
	return p.source.Pos, fmt.Sprintf("%s (line %d of the script)", f.message, f.line)
}

// findLine finds a line of the block scalar that starts at block, given the text
// before it. YAML may have folded lines, but it changes nothing except white space.
func findLine(block model.Pos, before, line string) (model.Pos, bool) {
	if block.File == nil {
		return block, false
	}
	passed := len(strings.Join(strings.Fields(before), ""))
	pos := model.Pos{File: block.File}
	for text := range bytes.Lines(block.File.Text) {
		pos.Line++
		if pos.Line <= block.Line {
			continue
		}
		content := bytes.TrimSpace(text)
		if passed <= 0 && len(content) > 0 {
			indent := len(text) - len(bytes.TrimLeftFunc(text, unicode.IsSpace))
			pos.Col = int32(utf8.RuneCount(text[:indent])) + 1
			return pos, passed == 0 && strings.HasPrefix(strings.TrimSpace(line), string(content))
		}
		passed -= len(bytes.Join(bytes.Fields(text), nil))
	}
	return block, false
}
