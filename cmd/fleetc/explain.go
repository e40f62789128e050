package main

import "github.com/urfave/cli/v2"

func explainCommand() *cli.Command {
	return &cli.Command{Name: "explain", Hidden: true, Action: unknownCommand}
}
