/* stats/tune/conf.h: values of MALLOC_CONF, which are lists of key:value. */
#pragma once
#include <stdbool.h>

#define HW_CONF_BYTES 1024

struct hw_conf {
	char text[HW_CONF_BYTES];
};

/*
 * Reads settings as people type them: after `export MALLOC_CONF=`, in quotes, with spaces, or with
 * = for the colon. Returns 0, -E2BIG, or -EINVAL if an entry is no key and value.
 */
int hw_conf_read(struct hw_conf *conf, const char *typed);
/* Adds entries, each in place of any with its key. Returns 0, or -E2BIG with `conf` untouched. */
int hw_conf_add(struct hw_conf *conf, const char *entries);
/* Whether they have the same entries, in any order. */
bool hw_conf_same(const struct hw_conf *one, const struct hw_conf *other);
