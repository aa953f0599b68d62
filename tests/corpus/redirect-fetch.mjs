// Preloaded into a Node server whose API has a stand-in: https://HOST/PATH becomes STAND_IN_URL/HOST/PATH.
const realFetch = globalThis.fetch;
globalThis.fetch = (input, options) => {
  const url = new URL(input.url ?? input);
  if (url.protocol !== "https:") return realFetch(input, options);
  const local = `${process.env.STAND_IN_URL}/${url.host}${url.pathname}${url.search}`;
  return realFetch(input instanceof Request ? new Request(local, input) : local, options);
};
