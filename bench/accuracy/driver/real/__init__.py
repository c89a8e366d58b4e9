"""Scenarios on Debian's own programs. Servers listen only on a unix socket in a scratch folder."""

from . import interpreters, memcached, nginx, redis, sqlite

REAL_SCENARIOS = [
    *redis.SCENARIOS,
    *memcached.SCENARIOS,
    *nginx.SCENARIOS,
    *sqlite.SCENARIOS,
    *interpreters.SCENARIOS,
]
