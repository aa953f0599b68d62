// The server's HTTP client calls this function of Node 22 as it loads.
require("node:worker_threads").markAsUncloneable ??= () => {};
