// While we explore, holds the writes that no route of the browser can be trusted to catch, and notes those to storage.

const LONGEST_DELAY_MS = 1000;
let holdsWrites = false;
let watchesWrites = false;
let storageWrites = 0;

function watchWrites() {
  [watchesWrites, holdsWrites] = [true, options.holdsWrites];
  const unlessHeld = (holder, name, instead, applies = () => true) => {
    holder[name] = new Proxy(holder[name], {
      apply(original, target, values) {
        if (name === "fetch") noteCaller(values[0]);
        if (!holdsWrites || !applies(...values)) return Reflect.apply(original, target, values);
        emit("held", { what: name });
        return instead();
      },
    });
  };
  unlessHeld(WebSocket.prototype, "send", dropTimeLimits);
  // These outlive the page, and so its routes.
  unlessHeld(Navigator.prototype, "sendBeacon", () => true);
  unlessHeld(window, "fetch", () => new Promise(() => {}), (request, init) => {
    const { keepalive, method = "GET" } = { keepalive: request?.keepalive, method: request?.method, ...init };
    return keepalive && !/^(GET|HEAD|OPTIONS)$/i.test(method);
  });
  Storage.prototype.setItem = new Proxy(Storage.prototype.setItem, {
    apply(...given) {
      storageWrites++;
      return Reflect.apply(...given);
    },
  });
}

// A request that we hold must not run into the view's own time limit.
function dropTimeLimits() {
  for (const [id, { delay }] of timers) {
    if (delay < LONGEST_DELAY_MS) continue;
    native.clearTimeout(id);
    timers.delete(id);
  }
}

const writing = {
  dropTimeLimits,
  holdWrites({ held = true } = {}) {
    if (!watchesWrites) watchWrites();
    return { held: (holdsWrites = held) };
  },
  takeStorageWrites() {
    const count = storageWrites;
    storageWrites = 0;
    return { count };
  },
};
