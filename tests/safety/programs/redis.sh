# A host with a jemalloc of its own, which forks to save.
exec 2>&1

ask() {
	redis-cli -s redis.sock "$@"
}

await() {
	until ask info 2>/dev/null | grep -q "$1"; do
		kill -0 "$server"
		sleep 0.03
	done
}

"$@" redis-server --port 0 --unixsocket redis.sock --save '' --logfile redis.log \
	--enable-debug-command yes &
server=$!
trap 'kill "$server"' EXIT
await loading:0
ask debug populate 20000 key 200
ask bgsave
await rdb_bgsave_in_progress:0
ask info persistence | grep rdb_last_bgsave_status:ok

# Read back what the child wrote.
ask debug reload nosave
ask dbsize
ask debug digest

ask shutdown nosave
trap - EXIT
wait "$server"
