/*
 * stats/format/quantity.h: sizes and times as people type them. Independent of the locale.
 * Each parser returns 0, or -EINVAL with the result untouched.
 */
#pragma once
#include <stdbool.h>

/* 4096, 512M, 512mb, 512 MiB, 1.5G: powers of 1024. */
int hw_parse_bytes(const char *text, double *bytes);
/* 90, 250ms, 5m, 2 hours, 1h30m, 1:30. A bare number is seconds. */
int hw_parse_seconds(const char *text, double *seconds);
/* 1, 0.5, 2%. */
int hw_parse_percent(const char *text, double *percent);
/* A comma is a decimal point, as in 1,5G, but is refused where it could mark thousands. */
bool hw_has_doubtful_comma(const char *text);
