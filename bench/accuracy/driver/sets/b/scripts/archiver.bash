#!/bin/bash
# Runs a pipeline for each job. Its children are many, and none is large or lasts long.
set -eu

while read -r count; do
	for ((; count > 0; count--)); do
		{
			seq $((2000 + RANDOM % 8000))
			sleep "0.$((RANDOM % 5))"
		} | gzip -1 | cksum >>manifest &
	done
done
wait
