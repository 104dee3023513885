# Copy this file to .github/workflows/. It expects migrations in db/migrations and a features file
# at db/features.yaml, and the repository variable TWDB_REPOSITORY to name a copy of twdb's sources.
name: test
on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    services:
      postgres:
        image: postgres:17
        env:
          POSTGRES_PASSWORD: test
        ports: ["5432:5432"]
        options: --health-cmd "pg_isready -h 127.0.0.1" --health-interval 2s --health-retries 30
    env:
      TEST_DATABASE_URL: postgres://postgres:test@127.0.0.1:5432/postgres
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.TWDB_REPOSITORY }}
          path: .twdb
      - uses: actions/setup-go@v5
        with:
          go-version-file: .twdb/go.mod
          cache-dependency-path: .twdb/go.sum
      - name: Install twdb
        working-directory: .twdb
        run: go install -tags sqlite_fts5,sqlite_math_functions ./cmd/twdb
      - name: Seed the database
        run: twdb populate --schema db/migrations --features db/features.yaml --db env:TEST_DATABASE_URL
      - name: Require full coverage
        run: twdb coverage --schema db/migrations --features db/features.yaml --db env:TEST_DATABASE_URL --min 100 --report coverage.html
      # Your tests go here.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: twdb-coverage
          path: coverage.html
