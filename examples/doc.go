// Package examples has no code. Its tests run the models in the folders below, and judge the rows
// by their own SQL and arithmetic.
package examples
