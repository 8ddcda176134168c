// Runs compiled JavaScript, the collector, regular expressions, zlib, hashes and a second thread.
const { createHash } = require("crypto");
const { Worker, isMainThread, parentPort } = require("worker_threads");
const { gzipSync, gunzipSync } = require("zlib");

function work() {
  const hash = createHash("sha256");
  for (let round = 0; round < 10; round++) {
    const items = Array.from({ length: 20000 }, (_, i) => ({ id: (i * 7919) % 10007, round }));
    const text = JSON.stringify(items.sort((a, b) => a.id - b.id)).replace(/"id":(\d)/g, '"$1":1');
    try {
      JSON.parse(text.slice(0, -1));
    } catch (error) {
      hash.update(error.name).update(gunzipSync(gzipSync(text)));
    }
  }
  return hash.digest("hex");
}

if (isMainThread) {
  new Worker(__filename).on("message", console.log);
  console.log(work());
} else {
  parentPort.postMessage(work());
}
