"""run.py NAME SECONDS [SCALE]: one small service, whose every step serves some requests."""

import asyncio
import functools
import json
import multiprocessing
import os
import random
import sys
import threading
import time

NAME, SECONDS = sys.argv[1].replace("-", "_"), float(sys.argv[2])
SCALE = float(sys.argv[3]) if len(sys.argv) > 3 else 1
STEP_SECONDS = 0.01
kept = []


def steps(seconds=SECONDS, sleep=time.sleep):
    start = time.monotonic()
    for step in range(int(seconds / STEP_SECONDS)):
        yield step
        sleep(max(start + (step + 1) * STEP_SECONDS - time.monotonic(), 0))


def scaled(count):
    return range(int(count * SCALE))


def serve():
    order = {"id": random.getrandbits(40), "lines": [{"sku": f"s{n}", "n": n} for n in range(20)]}
    return len(json.loads(json.dumps(order))["lines"])


def remember_session(sessions):
    sessions[random.getrandbits(64)] = {"user": os.urandom(40).hex(), "seen": [time.time()]}


def growing_dict(sleep=time.sleep, per_step=100):
    sessions = {}
    kept.append(sessions)
    for _ in steps(sleep=sleep):
        serve()
        for _ in scaled(per_step):
            remember_session(sessions)


def render_page(key):
    return [f"{key}:{line}" * 4 for line in range(12)]


def cached(decorate, per_step):
    page = decorate(render_page)
    kept.append(page)
    for _ in steps():
        serve()
        for _ in scaled(per_step):
            page(random.getrandbits(60))


def unbounded_cache():
    cached(functools.cache, 25)


def bounded_cache():
    cached(functools.lru_cache(maxsize=int(100 * SCALE * SECONDS * 30)), 100)


def steady():
    kept.append([{"n": n, "name": f"product {n}"} for n in scaled(60_000)])
    for _ in steps():
        serve()


class Node:
    def __init__(self, parent):
        self.parent, self.children, self.text = parent, [], os.urandom(60).hex()


def parse_tree():
    root = Node(None)
    root.children = [Node(root) for _ in range(30)]


def cycles():
    for _ in steps():
        for _ in scaled(8):
            parse_tree()


def summarise(row):
    return f"summary of {row['id']:040}"


def pinned_arenas():
    rows = []
    for number in scaled(400_000):
        rows.append({"id": number, "body": f"{number:048}"})
        if number % 25 == 0:
            kept.append(summarise(rows[-1]))
    del rows
    for _ in steps():
        serve()


def load_batch():
    return [(number, f"{number:060}") for number in scaled(250_000)]


def batches():
    for step in steps():
        serve()
        if step % 110 == 20:
            kept.append(load_batch())
        if step % 110 == 75:
            kept.clear()


def threads():
    workers = [threading.Thread(target=growing_dict, args=(time.sleep, 30)) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


def processes():
    context = multiprocessing.get_context("fork")
    workers = [context.Process(target=target) for target in (steady, growing_dict)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


async def await_reply(is_lost):
    request = [os.urandom(100).hex() for _ in range(20)]
    await asyncio.sleep(3600 if is_lost else 0.02)
    return request


async def send_requests(lost_share):
    for _ in steps(sleep=lambda _: None):
        for _ in scaled(10):
            asyncio.ensure_future(await_reply(random.random() < lost_share))
        await asyncio.sleep(STEP_SECONDS)
    os._exit(0)


def asyncio_lost_tasks():
    asyncio.run(send_requests(0.6))


def asyncio_steady():
    asyncio.run(send_requests(0))


def greenlets():
    import gevent
    gevent.joinall([gevent.spawn(growing_dict, gevent.sleep, 30) for _ in range(4)])


def embed(numpy):
    return numpy.ones(int(10_000 * SCALE))


def numpy_kept_arrays():
    import numpy
    for _ in steps():
        numpy.arange(20_000).cumsum()
        kept.append(embed(numpy))


def numpy_steady():
    import numpy
    for _ in steps():
        embed(numpy).cumsum()


if __name__ == "__main__":
    globals()[NAME]()
