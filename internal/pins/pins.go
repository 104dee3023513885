//go:build pins

// Package pins holds go.mod's requirements until every package imports its own.
package pins

import (
	_ "github.com/brianvoe/gofakeit/v6"
	_ "github.com/cockroachdb/apd/v3"
	_ "github.com/go-air/gini"
	_ "github.com/go-sql-driver/mysql"
	_ "github.com/goccy/go-yaml"
	_ "github.com/jackc/pgx/v5"
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/mattn/go-sqlite3"
	_ "github.com/nats-io/nats-server/v2/server"
	_ "github.com/nats-io/nats.go/jetstream"
	_ "github.com/rogpeppe/go-internal/testscript"
	_ "github.com/spf13/cobra"
	_ "github.com/spf13/cobra/doc"
	_ "github.com/sqlc-dev/marino/parser"
	_ "github.com/sqlc-dev/meyer/parser"
	_ "github.com/sqlc-dev/oliphant"
	_ "github.com/vbauerster/mpb/v8"
	_ "github.com/xuri/excelize/v2"
	_ "golang.org/x/sync/errgroup"
	_ "golang.org/x/term"
	_ "golang.org/x/text/encoding/unicode"
	_ "pgregory.net/rapid"
)
