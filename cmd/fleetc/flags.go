package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/fleetc/fleetc/compiler"
	"github.com/fleetc/fleetc/model"
)

const (
	defaultOut    = "rendered"
	defaultRemote = "origin"
)

// compileFlags returns a command's own flags, followed by those of every command
// that compiles.
func compileFlags(own ...cli.Flag) []cli.Flag {
	const output, input, decisions = "Where the output is:", "What else is read:", "How to decide:"
	return append(own,
		&cli.StringFlag{Category: output, Name: "out", Usage: "in the folder `DIR`", DefaultText: defaultOut, TakesFile: true},
		&cli.StringFlag{Category: output, Name: "branch", Usage: "on the git branch `NAME` of the sources' repository"},
		&cli.StringFlag{Category: output, Name: "remote", Usage: "the git remote `NAME` of that branch", DefaultText: defaultRemote},
		switchFlag(output, "fetch", "fetch the branch first"),

		&cli.StringFlag{Category: input, Name: "inventory", Usage: "clusters from `FILE`, or from a folder", TakesFile: true},
		&cli.StringFlag{Category: input, Name: "observed", Usage: "live state from `DIR`, as fleetc observe writes it", TakesFile: true},
		&cli.DurationFlag{Category: input, Name: "max-age", Usage: "a dump older than `DURATION` counts as unknown", DefaultText: "1h"},
		&cli.StringFlag{Category: input, Name: "now", Usage: "take the time to be `TIME`, as in 2026-01-02T15:04:05Z", DefaultText: "the present"},
		switchFlag(input, "enable-helm", "let kustomizations run helm on charts in the repository"),

		switchFlag(decisions, "strict", "fail on warnings"),
		switchFlag(decisions, "allow-removals", "approve every removal, this once"),
		switchFlag(decisions, "overwrite", "discard hand edits to the output"),
		switchFlag(decisions, "rollout", "make one step of each rolling update"),
		switchFlag(decisions, "reschedule-all", "decide every placement afresh"),
		&cli.StringSliceFlag{Category: decisions, Name: "reschedule", Usage: "decide `PLACEMENT` afresh"},
		&cli.StringSliceFlag{Category: decisions, Name: "finish", Usage: "end the rolling update of `PLACEMENT` now"},
		&cli.StringSliceFlag{Category: decisions, Name: "only", Usage: "update just `PLACEMENT`; the rest keep their bytes"},
		&cli.StringSliceFlag{Category: decisions, Name: "forget", Usage: "remove the folder of `CLUSTER`, and leave running what runs there"},
	)
}

func switchFlag(category, name, usage string) cli.Flag {
	return &cli.BoolFlag{Category: category, Name: name, Usage: usage, DisableDefaultText: true}
}

var (
	describeFlagInFull = cli.FlagStringer
	repetition         = regexp.MustCompile(` \[ --[^\]]+ \](\t.*)`)
)

// describeFlag words a flag for the help page, without naming a repeatable one twice.
func describeFlag(f cli.Flag) string {
	return repetition.ReplaceAllString(describeFlagInFull(f), "$1 (repeatable)")
}

// formatFlag returns -o for a command that prints any of the formats, the first by default.
func formatFlag(formats ...string) cli.Flag {
	return &cli.StringFlag{
		Name: "output", Aliases: []string{"o"}, Value: formats[0], Usage: "print as `FORMAT`: " + strings.Join(formats, ", "),
		Action: func(_ *cli.Context, format string) error {
			if !slices.Contains(formats, format) {
				return usagef("unknown format %q: the choices are %s", format, strings.Join(formats, ", "))
			}
			return nil
		},
	}
}

// settings are fleetc.yaml with the flags laid over it, and the defaults under it.
func settings(c *cli.Context, config model.Config) (model.Config, error) {
	if c.IsSet("out") && c.IsSet("branch") {
		return config, usagef("--out and --branch exclude each other")
	}
	if c.IsSet("out") || c.IsSet("branch") {
		config.Out, config.Branch = "", ""
	}
	for name, setting := range map[string]*string{
		"out": &config.Out, "branch": &config.Branch, "remote": &config.Remote,
		"source-branch": &config.SourceBranch, "observed": &config.Observed,
	} {
		if c.IsSet(name) {
			*setting = c.String(name)
		}
	}
	for name, setting := range map[string]*bool{"strict": &config.Strict, "rollout": &config.Rollout, "enable-helm": &config.EnableHelm} {
		if c.IsSet(name) {
			*setting = c.Bool(name)
		}
	}
	if config.Remote = cmp.Or(config.Remote, defaultRemote); config.Branch == "" && config.Out == "" {
		if c.IsSet("out") || c.IsSet("branch") {
			return config, usagef("--out and --branch cannot be empty")
		}
		config.Out = defaultOut
	}
	if c.Bool("fetch") && config.Branch == "" {
		return config, usagef("--fetch needs --branch")
	}
	return config, nil
}

func compileOptions(c *cli.Context, config model.Config) (opts compiler.Options, err error) {
	opts = compiler.Options{
		Now: time.Now(), Strict: config.Strict, Rollout: config.Rollout,
		AllowRemovals: c.Bool("allow-removals"), Overwrite: c.Bool("overwrite"),
		Reschedule: list(c, "reschedule"), RescheduleAll: c.Bool("reschedule-all"),
		Finish: list(c, "finish"), Only: list(c, "only"), Forget: list(c, "forget"),
	}
	if opts.MaxAge, _ = time.ParseDuration(config.MaxAge); c.IsSet("max-age") {
		if opts.MaxAge = c.Duration("max-age"); opts.MaxAge <= 0 {
			return opts, usagef("--max-age must be above zero")
		}
	}
	if c.IsSet("now") {
		if opts.Now, err = time.Parse(time.RFC3339, c.String("now")); err != nil {
			return opts, usagef("--now takes a time like 2026-01-02T15:04:05Z, not %q", c.String("now"))
		}
	}
	return opts, nil
}

// list returns the values of a flag that may be repeated, or given with commas.
func list(c *cli.Context, name string) (values []string) {
	for _, value := range c.StringSlice(name) {
		values = append(values, strings.Split(value, ",")...)
	}
	return values
}
