/* tools/target/room.h: how much memory we may cost a running process before it is harmed. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct hw_room {
	uint64_t bytes;    /* UINT64_MAX if nothing limits it */
	const char *limit; /* its name */
	bool is_shared;    /* our own memory counts against it too */
};

/* Before the kernel kills in its cgroup. */
struct hw_room hw_room_in_cgroup(int pid);
/* Before its mappings fail, when it next needs as many as it ever has. */
struct hw_room hw_room_for_mappings(int pid);
