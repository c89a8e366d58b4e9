#!/bin/bash
# rounds.sh ROUNDS SEED MODE...: attaches to ./host, built from hosts/restless.c, and detaches, so
# many times in each mode. One attach in four is killed outright, at a drawn moment.
# It prints how many rounds attached, and fails if the host came to any harm.
set -u
rounds=$1
RANDOM=$2
shift 2

# The kernel fails some waits with EINTR after any stop, and the recorder mends that at once. To
# kill it in that instant would be like SIGSTOP and SIGCONT, so beside those waits it is spared.
kill_attach() {
	sleep "0.0$((RANDOM % 4))$((RANDOM % 10))"
	[[ $mode =~ epoll_wait|sigtimedwait|recv|all|hasty|signalled ]] || pkill -KILL -P "$1"
	kill -KILL "$1"
}

for mode; do
	attached=0
	for ((round = 0; round < rounds; round++)); do
		# A first attach loads the library, so hosts are started anew now and then.
		if ((round % 10 == 0)); then
			./host "$mode" >out.txt 2>&1 &
			host=$!
			until [ -e ready ]; do sleep 0.01; done
		fi
		"$HEAPWHY" attach -q -o app.hw --duration $((1 + RANDOM % 30))ms "$host" 2>>refusals.txt &
		if ((RANDOM % 4 == 0)); then kill_attach $!; fi 2>/dev/null
		wait $! 2>/dev/null && attached=$((attached + 1))
		# A recorder that has lost its command holds this until it has unhooked.
		flock "/proc/$host" true
		if ((round % 10 == 9 || round + 1 == rounds)); then
			rm ready
			timeout 20 tail -s 0.01 --pid "$host" -f /dev/null || kill -KILL "$host"
			wait "$host"
			status=$?
			if [ $status != 0 ] || [ "$(cat out.txt)" != ok ]; then
				echo "$mode, round $round: status $status: $(cat out.txt)" >&2
				exit 1
			fi
		fi
	done
	echo "$mode $attached"
done
