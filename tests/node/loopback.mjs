// Preloaded into the official examples, which would listen on every interface and never say on which port.
import { Server } from "node:net";

const listen = Server.prototype.listen;
Server.prototype.listen = function (...options) {
  this.once("listening", () => console.log(`PORT=${this.address().port}`));
  return listen.call(this, 0, "127.0.0.1", ...options.filter((option) => typeof option === "function"));
};
