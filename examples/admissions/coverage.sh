#!/bin/sh
# Prints the statement coverage that twdb run reaches at each strength, as a Markdown table.
# One statement, for input that is not JSON, is out of reach.
set -eu
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -cover -o "$work/admissions" .

echo
echo '| strength | cases | failed | statements covered |'
echo '|---|---|---|---|'
for t in 1 2 3 4 5 6; do
	mkdir "$work/$t"
	# Exit 1 only says that some cases met the planted fault.
	GOCOVERDIR="$work/$t" "${TWDB:-twdb}" run --features features.yaml -t "$t" --effort fast --probes 0 --out "$work/log" -- \
		"$work/admissions" 2>"$work/notes" || [ $? = 1 ] || { cat "$work/notes" >&2; exit 1; }
	cases=$(grep -c . "$work/log")
	failed=$(grep -c '"status":"failed"' "$work/log" || true)
	covered=$(go tool covdata percent -i "$work/$t" | grep -o '[0-9.]*%')
	echo "| $t | $cases | $failed | $covered |"
done
