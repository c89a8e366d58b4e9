/* stats/tune/conf.h: lists of key:value: jemalloc's MALLOC_CONF, or glibc's variables. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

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
/* Whether its first key is one of glibc's variables, or `trim`. */
bool hw_conf_is_glibcs(const struct hw_conf *conf);
/* Copies out the entry at `*place`, and moves on. Returns its value within `key`, or NULL at the
 * end. */
const char *hw_conf_next(const struct hw_conf *conf, size_t *place, struct hw_conf *key);
