// A short real WebM, as an array of bytes.
async () => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 48 });
  const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm" });
  const chunks = [];
  recorder.ondataavailable = (event) => event.data.size && chunks.push(event.data);
  recorder.start(50);
  for (let frame = 0; chunks.length < 4; frame++) {
    Object.assign(canvas.getContext("2d"), { fillStyle: `hsl(${frame * 20} 80% 50%)` }).fillRect(0, 0, 64, 48);
    await new Promise(requestAnimationFrame);
  }
  await new Promise((resolve) => {
    recorder.onstop = resolve;
    recorder.stop();
  });
  return [...new Uint8Array(await new Blob(chunks).arrayBuffer())];
};
