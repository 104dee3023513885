package cli

import (
	"context"

	"github.com/spf13/cobra"
)

// clusterOptions say how to reach a cluster.
type clusterOptions struct {
	url string
}

func (a *app) clusterFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.cluster.url, "cluster", "", "share the work with the workers on a NATS `URL`")
}

// withCluster calls work, with a.options.Executor set where --cluster was given.
func (a *app) withCluster(_ context.Context, work func() error) error {
	if a.cluster.url != "" {
		return usagef("not built yet")
	}
	return work()
}
