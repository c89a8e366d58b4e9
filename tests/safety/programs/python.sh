# Worker processes, both forked and spawned.
exec 2>&1
cat >pool.py <<'SOURCE'
import multiprocessing


def work(count):
    return len("".join(str(i) * 200 for i in range(count)))


if __name__ == "__main__":
    for method in "fork", "spawn":
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(method, pool.map(work, range(0, 4000, 500)))
SOURCE
"$@" /usr/bin/python3 pool.py
