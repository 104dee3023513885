// Package enginetest runs twdb as a process against each engine, to test what only a process and a
// real server show: faults, limits, guards, two runs at once, and scripts in the stock clients.
package enginetest
