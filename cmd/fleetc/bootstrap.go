package main

import "github.com/urfave/cli/v2"

func bootstrapCommand() *cli.Command {
	return &cli.Command{Name: "bootstrap", Hidden: true, Action: unknownCommand}
}
