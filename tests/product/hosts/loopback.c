/*
 * Preloaded, it keeps a server that has no option for it to a free port of 127.0.0.1, and writes
 * the URL to ./url.
 */
#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int socket, __CONST_SOCKADDR_ARG asked, socklen_t size)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };

	if (asked.__sockaddr__->sa_family != AF_INET) {
		errno = EADDRNOTAVAIL;
		return -1;
	}
	if (syscall(SYS_bind, socket, &address, size) != 0 ||
	    getsockname(socket, (struct sockaddr *)&address, &size) != 0)
		return -1;

	FILE *url = fopen("url", "w");
	if (!url)
		return -1;
	fprintf(url, "http://127.0.0.1:%d\n", ntohs(address.sin_port));
	return fclose(url);
}
