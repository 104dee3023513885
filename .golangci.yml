version: "2"
run:
  build-tags: [sqlite_fts5, sqlite_math_functions]
linters:
  default: standard
  enable: [copyloopvar, errorlint, intrange, nolintlint, rowserrcheck, unconvert, usetesting, wastedassign]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
