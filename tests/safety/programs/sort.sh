# Enough lines for sort to use its threads.
exec 2>&1
set -o pipefail
seq 300000 | LC_ALL=C "$@" sort --parallel=4 --buffer-size=64M --reverse | cksum
