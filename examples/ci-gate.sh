#!/bin/sh
# ci-gate.sh BASELINE.hw COMMAND...: fails if COMMAND needs more memory than the baseline did.
#
# Keep candidate.hw from the main branch's job as the next baseline. It has its names in it, so
# that build's binaries are not needed.
set -eu
baseline=$1
shift

heapwhy run --quiet -o candidate.hw -- "$@"
if [ -f "$baseline" ]; then
	heapwhy diff --fail-above rss=10%,peak=15%,slab_waste=25%,growth=20% "$baseline" candidate.hw
else
	heapwhy verdict --fail-on leak candidate.hw
fi
