"""Forks a worker, which leaks in a thread of its own for a few seconds."""
import os
import threading
import time

kept = []


def remember():
    kept.append(b"x" * (50000 + len(kept)))


def work():
    for _ in range(800):
        remember()
        time.sleep(0.004)


if os.fork() == 0:
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    os._exit(0)
os.wait()
