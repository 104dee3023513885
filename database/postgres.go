package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/twdb/twdb/schema/expr"
	"github.com/twdb/twdb/sqlgen"
)

var postgresEngine = engine{
	// Under a stricter level, rows that an earlier run committed while this one waited would be unseen.
	begin:     "BEGIN ISOLATION LEVEL READ COMMITTED",
	beginRead: "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
	wideZero:  "0::bigint",
	settings: []string{
		"SET DateStyle = 'ISO'", "SET bytea_output = 'hex'", "SET extra_float_digits = 3",
		// Compiling a query of many CASEs takes longer than running it.
		"SET jit = off",
		// Sessions wait inside their transactions while twdb searches.
		"SET idle_in_transaction_session_timeout = 0",
		"SELECT set_config('lock_timeout', '10s', false) WHERE current_setting('lock_timeout') = '0'",
	},
	// The lock belongs to a transaction, so that a connection pooler cannot keep it. Its key is "twdb".
	lock:        []string{"BEGIN ISOLATION LEVEL READ COMMITTED", "SELECT pg_try_advisory_xact_lock(1953981538)::int"},
	dropOptions: " WITH (FORCE)",
	// An action runs with the rights of the child's owner, and past row-level security.
	referrers: `WITH names AS (
			SELECT c.oid, CASE WHEN nspname = current_schema() THEN '' ELSE nspname || '.' END || root.relname AS name,
				has_schema_privilege(c.relnamespace, 'USAGE') AND NOT row_security_active(c.oid) AS readable
			FROM pg_class c JOIN pg_class root ON root.oid = coalesce(pg_partition_root(c.oid), c.oid)
			JOIN pg_namespace n ON n.oid = root.relnamespace WHERE c.relkind IN ('r', 'p'))
		SELECT DISTINCT parent.name, child.name, CASE WHEN child.readable THEN format('SELECT 1 FROM %s LIMIT 1', conrelid::regclass) END
		FROM pg_constraint JOIN names parent ON parent.oid = confrelid JOIN names child ON child.oid = conrelid
		WHERE contype = 'f' AND conparentid = 0 AND confdeltype IN ('c', 'n', 'd') ORDER BY 1, 2`,
}

func parsePostgres(url string) (*target, error) {
	if strayPassword(url) || !strings.Contains(url, "://") {
		return nil, unreadableURL()
	}
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// Only a fault in a file that the URL names is sure not to quote the URL.
		if file, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, usage("%v", file)
		}
		bare, _, _ := strings.Cut(url, "?")
		if _, err := pgx.ParseConfig(bare); err == nil {
			return nil, usage("a parameter of the PostgreSQL URL, such as sslmode or connect_timeout, has a value that it cannot take")
		}
		return nil, unreadableURL()
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "twdb")
	// Prisma's URLs name the namespace so.
	namespace, confined := config.RuntimeParams["schema"]
	if confined {
		config.RuntimeParams["search_path"] = sqlgen.Name(expr.Postgres, namespace)
	}
	// The driver would send these to the server, which knows none of them. They tune other clients.
	maps.DeleteFunc(config.RuntimeParams, func(name, value string) bool {
		return strings.HasPrefix(name, "pool_") || strings.HasPrefix(name, "keepalives") || name == "gssencmode" && value != "require" ||
			slices.Contains([]string{"schema", "connection_limit", "socket_timeout", "statement_cache_size", "fallback_application_name"}, name)
	})
	local := true
	for _, choice := range append([]*pgconn.FallbackConfig{{Host: config.Host}}, config.Fallbacks...) {
		if strings.Contains(choice.Host, "@") { // the rest of a password, since libpq stops at the first @
			return nil, unreadableURL()
		}
		local = local && isLocal(choice.Host)
	}
	address := net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	return &target{
		dialect: expr.Postgres, url: url, local: local, confined: confined,
		shown: show("postgres", config.User, address, cmp.Or(config.Database, config.User)),
		dial: func(ctx context.Context, _ Mode) (session, error) {
			conn, err := pgconn.ConnectConfig(ctx, config.Config.Copy())
			if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
				return nil, refusal // without the attempts that only found that the server has no TLS
			} else if err != nil {
				return nil, err
			}
			return pgSession{conn}, nil
		},
		pool: func() (*sql.DB, error) { return stdlib.OpenDB(*config), nil },
	}, nil
}

// pgSession is a session over PostgreSQL's simple protocol, in which every value is text.
type pgSession struct{ conn *pgconn.PgConn }

func (s pgSession) exec(ctx context.Context, statement string) error {
	return explain(ctx, s.conn.Exec(ctx, statement).Close())
}

func (s pgSession) query(ctx context.Context, statement string, each func([]expr.Value) error) error {
	var (
		results = s.conn.Exec(ctx, statement)
		row     []expr.Value
		err     error
	)
	for err == nil && results.NextResult() {
		rows := results.ResultReader()
		for err == nil && rows.NextRow() {
			row = row[:0]
			for _, value := range rows.Values() {
				if value == nil {
					row = append(row, expr.Value{})
				} else {
					row = append(row, expr.TextValue(string(value)))
				}
			}
			err = each(row)
		}
		_, _ = rows.Close() // results.Close repeats its error
	}
	return cmp.Or(err, explain(ctx, results.Close()))
}

func (s pgSession) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.conn.Close(ctx)
	// After an interrupt the driver is asking the server to stop the statement; let it finish asking.
	select {
	case <-s.conn.CleanupDone():
	case <-ctx.Done():
	}
}
