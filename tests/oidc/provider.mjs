// A real OpenID provider on loopback. Its sign-in page takes any name as the subject, and everyone
// is in the group "engineering".

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

async function listening() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return [server, `http://127.0.0.1:${server.address().port}`];
}

/** An address that is free, since a server's settings name it before the server starts. */
export async function freeUrl() {
  const [server, url] = await listening();
  await new Promise((closed) => server.close(closed));
  return url;
}

/** Signs a person in and grants what was asked for. The provider's own pages load a font from the web. */
async function signIn(provider, request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") {
    response.setHeader("Content-Type", "text/html");
    return response.end('<form method="post"><input name="login"><button>Continue</button></form>');
  }
  const accountId = new URLSearchParams(await text(request)).get("login");
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  grant.addResourceScope(params.resource, "memory");
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

/** Starts it for the Moorline at `publicUrl`, and gives the settings that name it there. */
export async function startProvider(publicUrl) {
  const [server, issuer] = await listening();
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const consoleClient = {
    client_id: "console",
    redirect_uris: [`${publicUrl}/console/`],
    token_endpoint_auth_method: "none",
  };
  const provider = new Provider(issuer, {
    clients: [consoleClient],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    scopes: ["openid", "memory"],
    cookies: { keys: ["only for tests"] },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    extraTokenClaims: (_, { accountId }) => ({
      email: `${accountId}@example.com`,
      groups: ["engineering"],
    }),
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: () => ({ scope: "memory", accessTokenFormat: "jwt" }),
      },
    },
  });
  const answer = provider.callback();
  server.on("request", (request, response) =>
    request.url.startsWith("/interaction/")
      ? signIn(provider, request, response)
      : answer(request, response),
  );
  return {
    settings: {
      "oidc.issuer": issuer,
      "oidc.public_url": publicUrl,
      "oidc.scopes": "memory",
      "oidc.console_client_id": "console",
    },
    close: () => server.close().closeAllConnections(),
  };
}
