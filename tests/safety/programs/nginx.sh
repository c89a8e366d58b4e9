# A master and two workers, which change user when root starts them.
exec 2>&1
PATH=$PATH:/usr/sbin
cat >nginx.conf <<CONF
daemon off;
worker_processes 2;
pid nginx.pid;
events {}
http {
	access_log off;
	client_body_temp_path temp;
	fastcgi_temp_path temp;
	proxy_temp_path temp;
	scgi_temp_path temp;
	uwsgi_temp_path temp;
	server {
		listen unix:$PWD/nginx.sock;
		return 200 "first \$uri\n";
	}
}
CONF

get() {
	curl -q --silent --fail --noproxy '*' --unix-socket nginx.sock "http://localhost/$1"
}

await_reply() {
	until [[ $(get ready) == "$1 /ready" ]]; do
		kill -0 "$master"
		sleep 0.03
	done
}

"$@" nginx -p "$PWD" -c nginx.conf -e stderr &
master=$!
trap 'kill "$master"' EXIT
await_reply first
get 'page[1-50]'

sed -i s/first/second/ nginx.conf
kill -HUP "$master"
await_reply second

kill -QUIT "$master"
trap - EXIT
wait "$master"
