#include "stats/format/greeting.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

socklen_t hw_greeting_address(struct sockaddr_un *address, uint32_t family_key, int pid)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 +
			   (size_t)sprintf(address->sun_path + 1, "heapwhy/%08x/%d", family_key,
					   pid));
}

int hw_greeting_listen(uint32_t family_key, int pid)
{
	struct sockaddr_un address;
	socklen_t length = hw_greeting_address(&address, family_key, pid);
	int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	if (listener < 0 || (bind(listener, (struct sockaddr *)&address, length) == 0 &&
			     listen(listener, SOMAXCONN) == 0))
		return listener;
	close(listener);
	return -1;
}

/* A message begins with a byte that says which handles come with it. */
union rights {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(HW_HANDLES * sizeof(int))];
};

ssize_t hw_greeting_send(int socket, const void *bytes, size_t count, const int handles[HW_HANDLES])
{
	union rights rights = { .header = { .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS } };
	uint8_t present = 0;
	size_t used = 0;

	for (enum hw_handle handle = 0; handles && handle < HW_HANDLES; handle++) {
		if (handles[handle] < 0)
			continue;
		present |= (uint8_t)(1 << handle);
		memcpy(CMSG_DATA(&rights.header) + used, &handles[handle], sizeof(int));
		used += sizeof(int);
	}
	rights.header.cmsg_len = CMSG_LEN(used);
	return sendmsg(socket,
		       &(struct msghdr){ .msg_iov = (struct iovec[]){ { &present, 1 },
								      { (void *)bytes, count } },
					 .msg_iovlen = 2,
					 .msg_control = &rights,
					 .msg_controllen = used ? CMSG_SPACE(used) : 0 },
		       MSG_DONTWAIT | MSG_NOSIGNAL);
}

ssize_t hw_greeting_receive(int socket, void *bytes, size_t most, int handles[HW_HANDLES])
{
	union rights rights = { .header = { .cmsg_len = CMSG_LEN(0) } };
	uint8_t present = 0;
	struct msghdr message = { .msg_iov = (struct iovec[]){ { &present, 1 }, { bytes, most } },
				  .msg_iovlen = 2,
				  .msg_control = &rights,
				  .msg_controllen = sizeof rights };
	ssize_t count = recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
	enum hw_handle handle = 0;

	memset(handles, -1, HW_HANDLES * sizeof *handles);
	for (size_t at = 0; CMSG_LEN(at + sizeof(int)) <= rights.header.cmsg_len;
	     at += sizeof(int)) {
		int file;

		memcpy(&file, CMSG_DATA(&rights.header) + at, sizeof file);
		while (handle < HW_HANDLES && !(present >> handle & 1))
			handle++;
		if (handle < HW_HANDLES)
			handles[handle++] = file;
		else
			close(file);
	}
	return count;
}

void hw_handles_close(int handles[HW_HANDLES])
{
	for (enum hw_handle handle = 0; handle < HW_HANDLES; handle++) {
		if (handles[handle] >= 0)
			close(handles[handle]);
		handles[handle] = -1;
	}
}
