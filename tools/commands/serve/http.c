#include "tools/commands/serve/http.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <sys/signalfd.h>

#include "tools/commands/serve/routes.h"

#define MOST_CLIENTS 256U
#define MOST_JOBS 2
/* Well within Prometheus's usual timeout. What is not read by then is served as it last was. */
#define REFRESH_SECONDS 4
/* For the whole of a request and of an answer, however they trickle. */
#define REQUEST_SECONDS 5
#define ANSWER_SECONDS 60
#define TICK_MS 250

enum stage {
	ASKING,
	REFRESHING, /* this and the next two are suspended */
	QUEUED,
	WORKING,
	ANSWERED,
	SENDING
};

/* A connection, which carries one request. */
struct client {
	TAILQ_ENTRY(client) link;
	enum stage stage;
	double deadline_seconds;
	struct hw_request request;
	struct hw_answer answer;
	struct hw_pool job; /* its own, so that it can be ended alone */
};

struct server {
	const struct hw_listener *listener;
	struct hw_catalogue *catalogue;
	TAILQ_HEAD(, client) clients;
	bool wants_refresh;
	size_t job_count;
};

static void enter(struct client *client, enum stage stage, double allowed_seconds)
{
	client->stage = stage;
	client->deadline_seconds = hw_steady_seconds() + allowed_seconds;
}

/* The library never closes a suspended connection, so no job outlives its client. */
static void on_connection(void *context, struct MHD_Connection *connection, void **slot,
			  enum MHD_ConnectionNotificationCode event)
{
	struct server *server = context;
	struct client *client = *slot;

	if (event == MHD_CONNECTION_NOTIFY_STARTED) {
		*slot = client = hw_need(calloc(1, sizeof *client));
		client->request = (struct hw_request){ server->catalogue, connection, NULL };
		enter(client, ASKING, REQUEST_SECONDS);
		TAILQ_INSERT_TAIL(&server->clients, client, link);
	} else {
		TAILQ_REMOVE(&server->clients, client, link);
		free(client->answer.body);
		free(client);
	}
}

static enum MHD_Result send_answer(struct client *client)
{
	const char *const headers[][2] = {
		{ "Content-Type", client->answer.type },
		{ "Allow", "GET, HEAD" },
		{ "Cache-Control", "no-store" },
		{ "Connection", "close" },
		{ "X-Content-Type-Options", "nosniff" },
		{ "Content-Security-Policy",
		  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "
		  "img-src data: blob:; frame-ancestors 'none'" },
	};
	struct MHD_Response *response = hw_need(MHD_create_response_from_buffer(
		client->answer.size, client->answer.body, MHD_RESPMEM_PERSISTENT));

	for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
		MHD_add_response_header(response, headers[i][0], headers[i][1]);
	enum MHD_Result result =
		MHD_queue_response(client->request.connection, client->answer.status, response);
	MHD_destroy_response(response);
	enter(client, SENDING, ANSWER_SECONDS);
	return result;
}

/* Its status is 0 if the request may go on. */
static struct hw_answer screen(const struct server *server, const struct hw_request *request,
			       const char *method)
{
	const char *host =
		MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, "Host");

	/* A web page can have its own name resolved to 127.0.0.1, and then read what is here. */
	if (server->listener->is_loopback && host && !hw_host_is_literal(host))
		return hw_refusal(MHD_HTTP_FORBIDDEN,
				  "On loopback, the Host must be localhost or an address.");
	if (!hw_route_exists(request->url))
		return hw_refusal(MHD_HTTP_NOT_FOUND, "There is no such page; / lists them.");
	if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0)
		return hw_refusal(MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET and HEAD are served.");
	return (struct hw_answer){ .status = 0 };
}

static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url,
				  const char *method, const char *version, const char *upload,
				  size_t *upload_size, void **slot)
{
	struct server *server = context;
	struct client *client =
		MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context;

	(void)version, (void)upload, (void)slot;
	if (*upload_size || (client->stage != ASKING && client->stage != ANSWERED))
		return MHD_NO;
	if (client->stage == ASKING) {
		client->request.url = url;
		client->answer = screen(server, &client->request, method);
	}
	if (client->answer.status)
		return send_answer(client);
	server->wants_refresh = true;
	enter(client, REFRESHING, REFRESH_SECONDS);
	MHD_suspend_connection(connection);
	return MHD_YES;
}

static void resume(struct client *client)
{
	enter(client, ANSWERED, ANSWER_SECONDS);
	MHD_resume_connection(client->request.connection);
}

static void refuse(struct client *client, unsigned status, const char *reason)
{
	client->answer = hw_refusal(status, reason);
	resume(client);
}

static int socket_of(const struct client *client)
{
	return MHD_get_connection_info(client->request.connection,
				       MHD_CONNECTION_INFO_CONNECTION_FD)
		->connect_fd;
}

/* The library does not watch a suspended connection. */
static bool has_left(const struct client *client)
{
	return poll(&(struct pollfd){ socket_of(client), POLLRDHUP, 0 }, 1, 0) > 0;
}

static const char *do_job(FILE *out, void *item, void *context)
{
	struct client *client = item;

	(void)context;
	return client->answer.job(out, &client->request);
}

static void finish_job(struct hw_outcome *outcome, void *item, void *context)
{
	struct server *server = context;
	struct client *client = item;

	server->job_count--;
	if (outcome->problem)
		return refuse(client, MHD_HTTP_INTERNAL_SERVER_ERROR, outcome->problem);
	client->answer.body =
		memcpy(hw_need(malloc(outcome->count + 1)), outcome->bytes, outcome->count);
	client->answer.size = outcome->count;
	resume(client);
}

static void route(struct server *server, struct client *client)
{
	client->answer = hw_route(&client->request);
	if (!client->answer.job) {
		resume(client);
	} else if (has_left(client)) {
		refuse(client, MHD_HTTP_BAD_REQUEST, "Keep the connection open until the answer.");
	} else if (server->job_count == MOST_JOBS) {
		enter(client, QUEUED, ANSWER_SECONDS);
	} else {
		client->stage = WORKING;
		client->job = (struct hw_pool){ do_job, finish_job, server, HW_JOB_LIMIT_SECONDS,
						.width = 1 };
		hw_pool_add(&client->job, client);
		server->job_count++;
	}
}

static void tend(struct server *server, struct client *client)
{
	bool is_late = hw_steady_seconds() > client->deadline_seconds;

	switch (client->stage) {
	case REFRESHING:
		if (server->catalogue->pool.pending_count == 0 || is_late)
			route(server, client);
		break;
	case QUEUED:
		if (server->job_count < MOST_JOBS || has_left(client))
			route(server, client);
		else if (is_late)
			refuse(client, MHD_HTTP_SERVICE_UNAVAILABLE, "The server is busy.");
		break;
	case WORKING:
		if (has_left(client))
			hw_pool_signal(&client->job, SIGKILL);
		break;
	default:
		if (is_late)
			shutdown(socket_of(client), SHUT_RDWR);
	}
}

/* Adds what there is to wait for to `polled`, and returns how many. */
static size_t advance(struct server *server, struct pollfd *polled)
{
	/* Once for all the requests that came together. */
	if (server->wants_refresh)
		hw_catalogue_refresh(server->catalogue);
	server->wants_refresh = false;

	size_t count = hw_pool_advance(&server->catalogue->pool, polled);
	for (struct client *client = TAILQ_FIRST(&server->clients); client;
	     client = TAILQ_NEXT(client, link)) {
		tend(server, client);
		if (client->stage == WORKING)
			count += hw_pool_advance(&client->job, polled + count);
	}
	return count;
}

/* Never for ever: at its limit the library stops listening, and only a later run begins again. */
static int wait_ms(const struct server *server, struct MHD_Daemon *daemon)
{
	MHD_UNSIGNED_LONG_LONG ms;

	/* A connection that was resumed wakes nothing until the library is next run. */
	for (struct client *client = TAILQ_FIRST(&server->clients); client;
	     client = TAILQ_NEXT(client, link))
		if (client->stage == ANSWERED)
			return 0;
	return MHD_get_timeout(daemon, &ms) == MHD_YES ? (int)MIN(ms, TICK_MS) : TICK_MS;
}

static int watch_signals(void)
{
	sigset_t stopping;

	sigemptyset(&stopping);
	sigaddset(&stopping, SIGINT);
	sigaddset(&stopping, SIGTERM);
	sigprocmask(SIG_BLOCK, &stopping, NULL);
	return signalfd(-1, &stopping, SFD_CLOEXEC);
}

void hw_http_serve(const struct hw_listener *listener, struct hw_catalogue *catalogue)
{
	struct server server = { listener, catalogue, TAILQ_HEAD_INITIALIZER(server.clients),
				 .wants_refresh = true };
	struct MHD_Daemon *daemon = MHD_start_daemon(
		MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, &server,
		MHD_OPTION_LISTEN_SOCKET, listener->socket, MHD_OPTION_CONNECTION_LIMIT,
		MOST_CLIENTS, MHD_OPTION_NOTIFY_CONNECTION, on_connection, &server, MHD_OPTION_END);
	struct pollfd polled[2 + HW_MOST_WORKERS + MOST_JOBS] = { { watch_signals(), POLLIN, 0 } };

	if (!daemon || polled[0].fd < 0)
		hw_die("cannot start the server: %s", strerror(errno));
	polled[1] =
		(struct pollfd){ MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
				 POLLIN, 0 };
	printf("Serving %s\n", listener->url);
	fflush(stdout);
	/* Whoever read that line may have gone. */
	signal(SIGPIPE, SIG_IGN);
	while (!polled[0].revents) {
		size_t count = 2 + advance(&server, polled + 2);

		poll(polled, count, wait_ms(&server, daemon));
		MHD_run(daemon);
	}
}
