"""Asks the dynamic loader which library would serve a program's allocations."""

import re
from pathlib import Path

from .allocators import GLIBC, Allocator
from .processes import MeasurementError, run

# As `ldd -r` does: bind every symbol, and stop before the program starts.
DRY_RUN = {"LD_TRACE_LOADED_OBJECTS": "1", "LD_WARN": "1", "LD_BIND_NOW": "1",
           "LD_DEBUG": "bindings"}
FUNCTIONS = ("malloc", "calloc", "realloc", "free")
BINDING = re.compile(r"binding file (.+) \[\d+\] to (.+) \[\d+\]: normal symbol `(\w+)'")


def applies(allocator: Allocator, executable: str, symbol: str) -> bool:
    """False for glibc on a program that links another allocator. Any other mismatch is an error."""
    log = run([executable], {**allocator.environment(), **DRY_RUN}).stderr
    providers = {name: Path(provider).name
                 for user, provider, name in BINDING.findall(log) if user == executable}
    if symbol not in providers:
        raise MeasurementError(f"the program does not import {symbol}: its allocator is built in")
    found = {providers[name] for name in FUNCTIONS if name in providers}
    if found == {allocator.library}:
        return True
    if allocator is GLIBC:
        return False
    raise MeasurementError(f"it allocates from {', '.join(sorted(found))}, not {allocator.library}")
