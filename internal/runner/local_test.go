package runner

import "testing"

func TestADatabasesPasswordIsKeptOutOfTheLog(t *testing.T) {
	for address, want := range map[string]string{
		"postgres://me:p%40ss@host/db":          "postgres://me:xxxxx@host/db xxxxx",
		"postgres://me@host/db?password=p%40ss": "postgres://me@host/db?password=xxxxx xxxxx",
		"/tmp/case.db":                          "/tmp/case.db p@ss",
	} {
		if got := withoutPassword(address+" p@ss", address); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
