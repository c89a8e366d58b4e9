# Generated code, the thread pool, a worker and a child process.
exec 2>&1
cat >main.js <<'SOURCE'
const { execFileSync } = require("child_process");
const { Worker } = require("worker_threads");
const zlib = require("zlib");

const rows = Array.from({ length: 50000 }, (_, id) => ({ id, name: `row ${id}` }));
zlib.gzip(JSON.stringify(rows), (error, packed) => {
  console.log(error, JSON.parse(zlib.gunzipSync(packed)).length);
  console.log(execFileSync("echo", ["child"]).toString());
  new Worker("require('worker_threads').parentPort.postMessage(6 * 7)", { eval: true })
    .on("message", console.log);
});
SOURCE
# Debian 12's own is older than any that heapwhy samples, which it says once.
set -o pipefail
"$@" node main.js 2>&1 | sed '1{/not among those supported/d}'
