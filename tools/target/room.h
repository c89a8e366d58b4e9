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

/* Has the OOM killer take this process and its later children before any of the user's. */
void hw_become_expendable(void);
/* The same, and it ends itself before its cgroup is full, since a kill there may take all. */
void hw_keep_within_room(void);
