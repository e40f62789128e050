package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/fleetc/fleetc/cmd/fleetc/internal/starter"
	"github.com/fleetc/fleetc/model"
	"github.com/fleetc/fleetc/renderers/gitbranch"
	"github.com/fleetc/fleetc/renderers/reports"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name: "init", ArgsUsage: "[DIR]", Usage: "write a small fleet to start from",
		Description: "Writes three clusters, an application, its policies, and GitHub workflows that\n" +
			"review pull requests and publish merges. It never overwrites a file.\n\n" +
			"Examples:\n" +
			"  fleetc init fleet\n" +
			"  cd fleet && fleetc render",
		Action: initialise,
	}
}

func initialise(c *cli.Context) error {
	dir, err := folderArgument(c, 0)
	if err != nil {
		return err
	}
	result, err := starter.Write(dir, version())
	if err != nil {
		return err
	}
	var notes model.Diagnostics
	for _, name := range result.Kept {
		notes.Notef(model.Pos{}, "starter", "%s was there already, and is left as it is", filepath.Join(dir, name))
	}
	if repository, err := gitbranch.Open(c.Context, dir); err == nil {
		defer repository.Close()
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
			notes.Notef(model.Pos{}, "starter", "GitHub runs only the workflows at the top of a repository").
				Hintf("move those of %s there, and give the action this folder as its path", filepath.Join(dir, ".github"))
		}
	}
	text := ""
	for _, name := range result.Written {
		text += "Wrote " + filepath.Join(dir, name) + "\n"
	}
	if _, err := fmt.Fprint(c.App.Writer, reports.Inert(text+"\nNext, run fleetc render in that folder, and look at rendered/clusters.\n")); err != nil {
		return err
	}
	return printDiagnostics(c.App.ErrWriter, notes)
}
