// Without a graphics card, WebGL's pixels are most of the cost of a mount. This spares those that nobody needs.

const WEBGL = [WebGLRenderingContext.prototype, WebGL2RenderingContext.prototype];
const DRAW_CALLS = ["drawArrays", "drawArraysInstanced", "drawElements", "drawElementsInstanced", "drawRangeElements"];
let readsPixelsUnprompted = false;

// It only smooths edges.
function dropMultisampling() {
  const { prototype } = WebGL2RenderingContext;
  const { renderbufferStorageMultisample } = prototype;
  prototype.renderbufferStorageMultisample = function (target, _samples, ...rest) {
    return renderbufferStorageMultisample.call(this, target, 0, ...rest);
  };
}

// A view may test the device, or compute on it. After a pointer has come, it only asks what lies under that.
function watchPixelReads() {
  let isPointedAt = false;
  addEventListener("pointermove", () => (isPointedAt = true), true);
  for (const prototype of WEBGL) {
    const { readPixels } = prototype;
    prototype.readPixels = function (...values) {
      readsPixelsUnprompted ||= !isPointedAt;
      return readPixels.apply(this, values);
    };
  }
}

// For a view that will not be photographed again. One that reads its own pixels goes on drawing.
function stopDrawing() {
  if (readsPixelsUnprompted) return { stopped: false };
  for (const prototype of WEBGL) {
    for (const name of DRAW_CALLS) if (name in prototype) prototype[name] = () => {};
  }
  return { stopped: true };
}
