#!/bin/bash
# cpython.sh [PYTHON]: runs a part of CPython's own test suite alone and under $HEAPWHY, and fails if
# the outcomes differ. Debian has the suite in libpython3-testsuite.
set -u
python=${1:-/usr/bin/python3}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

outcomes() {
	"$@" -m test -j3 -v --timeout 200 test_{threading,gc,os,subprocess,tracemalloc} 2>&1 </dev/null |
		grep -E '^(FAIL:|ERROR:|Ran [0-9]+|OK|FAILED|Fatal)' | sed 's/ in [0-9.]*s$//' | sort
}

outcomes "$python" >alone &
outcomes "$HEAPWHY" run -q -o app.hw -- "$python" >recorded
wait
grep ^Ran recorded && diff alone recorded
