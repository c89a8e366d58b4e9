"""Threads take turns to checksum uploads, of which a few are large. None is kept.

The first large one is mapped, and freeing it raises glibc's mmap and trim thresholds. The others
then come from the threads' arenas, whose tops stay resident.
"""

import random
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

MIB = 2**20


def digest(size: int) -> int:
    return zlib.adler32(b"u" * size)


def main() -> None:
    random.seed(sys.argv[1])
    lanes = [ThreadPoolExecutor(1) for _ in range(int(sys.argv[2]))]
    bundles = [27 * MIB, *(random.randint(17 * MIB, 26 * MIB) for _ in lanes)]
    spacing, done = random.uniform(0.4, 0.55) / len(bundles), 0
    for line in sys.stdin:
        while done < len(bundles) and float(line) > 0.1 + done * spacing:
            lanes[done % len(lanes)].submit(digest, bundles[done]).result()
            done += 1
        random.choice(lanes).submit(digest, random.randint(1000, 60_000)).result()


main()
