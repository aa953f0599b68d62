// One sandbox frame as the host page sees it: its size, and the private port to its proxy.

// A loop would otherwise take seconds to reach the cap. Python then tests whether it is one.
const LONGEST_RUN = 25;

export class Frame {
  #element = document.createElement("iframe");
  #waiting = new Map();
  #lastId = 0;
  #port;
  #room;
  #height;
  #wanted;
  #held = false;
  #run = 0;

  constructor({ url, sandbox, allow, name, room }, emit) {
    this.#room = room;
    this.#element.sandbox = sandbox;
    this.#element.allow = allow;
    this.#element.name = name;
    this.#element.title = "Sandbox";
    this.#element.style.width = `${room.width}px`;
    this.#setHeight(room.height ?? room.initialHeight);
    this.opened = new Promise((resolve) => {
      // Only the first message counts: it is sent before the view exists.
      const greet = ({ source, ports }) => {
        if (source !== this.#element.contentWindow) return;
        removeEventListener("message", greet);
        this.#port = ports[0];
        this.#port.onmessage = ({ data }) => this.#receive(data, emit);
        resolve();
      };
      addEventListener("message", greet);
    });
    this.#element.src = url;
    document.getElementById("stage").append(this.#element);
  }

  remove() {
    this.#port?.close();
    this.#element.remove();
  }

  perform(op, args) {
    if (op === "place") {
      const { x, y, width, height } = this.#element.getBoundingClientRect();
      return { x, y, width, height, scale: devicePixelRatio };
    }
    if (op === "reveal") return this.#reveal(args);
    if (op === "raise") return this.#raise();
    if (op === "hold") return this.#hold(args);
    if (op === "refit") return this.#refit(args);
    return this.#ask(op, args);
  }

  #raise() {
    for (const frame of this.#element.parentElement.children) frame.classList.toggle("raised", frame === this.#element);
    return {};
  }

  // Scrolls the host's page until a point of the view is in the window, and says where it then is.
  #reveal({ x, y }) {
    const stage = this.#element.parentElement;
    const scroller = getComputedStyle(stage).overflowY === "auto" ? stage : document.scrollingElement;
    const top = scroller === stage ? stage.getBoundingClientRect().top : 0;
    const at = this.#element.getBoundingClientRect().y + y;
    const scrolled = at < top + 2 || at > innerHeight - 2;
    if (scrolled) scroller.scrollBy(0, at - (top + innerHeight) / 2);
    const frame = this.#element.getBoundingClientRect();
    return { x: frame.x + x, y: frame.y + y, scrolled };
  }

  #ask(op, args) {
    return new Promise((resolve) => {
      this.#waiting.set(++this.#lastId, resolve);
      this.#port.postMessage({ id: this.#lastId, op, args });
    });
  }

  #receive({ id, value, event, height }, emit) {
    if (event) return emit(event);
    if (height !== undefined) return this.#follow(height);
    this.#waiting.get(id)?.(value);
    this.#waiting.delete(id);
  }

  #follow(wanted) {
    const step = Math.sign(wanted - (this.#wanted ?? wanted));
    if (step) this.#run = Math.sign(this.#run) === step ? this.#run + step : step;
    this.#wanted = wanted;
    if (!this.#held && (Math.abs(this.#run) < LONGEST_RUN || !this.#room.stopsRuns)) this.#fit();
    this.#tellSize();
  }

  // Stops applying size reports, and sets a height that no cap applies to.
  #hold({ height }) {
    this.#held = true;
    if (height != null) this.#setHeight(height);
    this.#tellSize();
    return this.#height;
  }

  #refit({ room }) {
    Object.assign(this.#room, room);
    this.#element.style.width = `${this.#room.width}px`;
    this.#held = false;
    this.#run = 0;
    this.#fit();
    this.#tellSize();
  }

  #fit() {
    const { height, minHeight, maxHeight, initialHeight } = this.#room;
    const wanted = Math.max(this.#wanted ?? initialHeight, minHeight ?? 0);
    this.#setHeight(height ?? Math.min(wanted, maxHeight ?? 100_000));
  }

  #setHeight(height) {
    this.#height = Math.ceil(height);
    this.#element.style.height = `${this.#height}px`;
  }

  #tellSize() {
    this.#port.postMessage({ op: "sized", args: { width: this.#room.width, height: this.#height } });
  }
}
