/*
 * stats/format/quantity.h: sizes and times as people type them. Independent of the locale.
 * Each returns 0, or -EINVAL with the result untouched.
 */
#pragma once

/* 4096, 512M, 512mb, 512 MiB, 1.5G: powers of 1024. */
int hw_parse_bytes(const char *text, double *bytes);
/* 90, 250ms, 5m, 2 hours, 1h30m, 1:30. A bare number is seconds. */
int hw_parse_seconds(const char *text, double *seconds);
/* 1, 0.5, 2%. */
int hw_parse_percent(const char *text, double *percent);
