// Serves oidc-provider on loopback for one resource, and prints its issuer. Its keys and data live in memory.
import { createServer } from "node:http";
import { createRequire } from "node:module";

const [modules, resource, clientId, clientSecret] = process.argv.slice(2);
const { default: Provider, errors } = await import(createRequire(`${modules}/`).resolve("oidc-provider"));
const server = createServer().listen(0, "127.0.0.1");
await new Promise((resolve) => server.once("listening", resolve));
const issuer = `http://127.0.0.1:${server.address().port}`;

const provider = new Provider(issuer, {
  clients: [{ client_id: clientId, client_secret: clientSecret, grant_types: ["client_credentials"], redirect_uris: [], response_types: [] }],
  scopes: ["openid", "offline_access", "read"],
  issueRefreshToken: (_, client) => client.grantTypeAllowed("refresh_token"),
  features: {
    clientCredentials: { enabled: true },
    introspection: { enabled: true, allowedPolicy: () => true },
    registration: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo(_, asked) {
        if (asked !== resource) throw new errors.InvalidTarget();
        return { scope: "read", audience: resource, accessTokenFormat: "opaque" };
      },
    },
  },
});
server.on("request", provider.callback());
console.log(`ISSUER=${issuer}`);
