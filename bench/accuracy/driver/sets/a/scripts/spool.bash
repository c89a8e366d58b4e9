#!/bin/bash
# Stages each job in tmpfs, and forgets the staged copy when it cleans up.
set -eu
spool=$1
job=0
printf -v page '%4096s' ''

while read -r count; do
	for ((; count > 0; count--)); do
		job=$((job + 1))
		for ((pages = 60 + job * 37 % 50; pages > 0; pages--)); do
			printf %s "$page"
		done >"$spool/job-$job.part"
		: >"$spool/job-$job"
	done
done
