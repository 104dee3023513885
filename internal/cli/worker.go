package cli

import "github.com/spf13/cobra"

func (a *app) workerCommand() *cobra.Command {
	return &cobra.Command{Use: "worker", RunE: func(*cobra.Command, []string) error { return usagef("not built yet") }}
}
