// Package sqlite reads SQLite's DDL, and the expressions of the features file.
package sqlite
