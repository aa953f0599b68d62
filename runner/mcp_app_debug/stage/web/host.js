// The host page: holds the sandbox frames, and relays between them and the bridge in Python.

import { Frame } from "./frame.js";
import * as panel from "./panel.js";
import { encodeWebm } from "./webm.js";

const socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
const send = (message) => socket.send(JSON.stringify(message));
let frames = [];

const operations = {
  ...panel,
  encodeWebm,
  open({ mount, instance, ...options }) {
    frames[instance] = new Frame(options, (event) => send({ mount, instance, event }));
    return frames[instance].opened;
  },
  close({ instance }) {
    for (const frame of frames.splice(instance)) frame?.remove();
  },
  theme({ theme }) {
    document.documentElement.dataset.theme = theme;
  },
};

socket.onmessage = async ({ data }) => {
  const { id, op, ...args } = JSON.parse(data);
  try {
    const value = await (operations[op] ? operations[op](args) : frames[args.instance].perform(op, args));
    if (id) send({ id, value });
  } catch (error) {
    if (id) send({ id, error: String(error) });
  }
};
