/* tools/recorder/roster.h: who is in the family: admits processes, and learns of their deaths. */
#pragma once
#include "tools/recorder/member.h"

struct hw_roster_entry {
	struct hw_member member;
	struct hw_roster_entry *next;
	uid_t user;
	struct hw_awaited {
		enum {
			HW_AWAITS_CALL,
			HW_AWAITS_GREETING,
			HW_AWAITS_DEATH
		} event;
		int file;
		struct hw_roster_entry *entry; /* whose death, or whose socket was called */
	} listener, death;
	uint32_t children_met;
	/* Once it has died: a child that it forked may yet call under its pid, until this time. */
	int64_t leaves_ns;
};

struct hw_roster {
	int events; /* an epoll instance */
	struct hw_commons commons;
	struct hw_settings settings; /* the first member's */
	struct hw_awaited founders_listener;
	struct hw_roster_entry *entries;
	struct hw_caller_line *lines;
	size_t line_count;
};

/* Reads the charter and admits the first member. False if there is none. */
bool hw_roster_open(struct hw_roster *roster, int first_listener);
/* Deals with the calls and deaths that are waiting. */
void hw_roster_attend(struct hw_roster *roster);
/* Drops whoever has left. Returns when to call again, or INT64_MAX. */
int64_t hw_roster_tidy(struct hw_roster *roster, int64_t now_ns);
