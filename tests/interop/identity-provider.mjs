// SPDX-License-Identifier: LGPL-2.1-or-later
// Usage: identity-provider.mjs PORT KEY_FILE
//
// npm's oidc-provider, whose signing key is kept in KEY_FILE. It prints "ready", and then "keys"
// whenever its keys are fetched. /sign signs the header and claims that it is sent.

import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { CompactSign, exportJWK, generateKeyPair } from 'jose';
import Provider from 'oidc-provider';

const [port, keyFile] = process.argv.slice(2);
const groups = { ada: ['admins'], bob: ['staff', 'not admins'] };

if (!existsSync(keyFile)) {
    const { privateKey } = await generateKeyPair('RS256', { extractable: true });
    const made = { ...await exportJWK(privateKey), kid: crypto.randomUUID() };
    writeFileSync(keyFile, JSON.stringify(made));
}
const key = JSON.parse(readFileSync(keyFile));

const provider = new Provider(`http://127.0.0.1:${port}`, {
    jwks: { keys: [key] },
    scopes: ['openid', 'offline_access', 'tools'],
    extraTokenClaims: (_context, token) => ({ groups: groups[token.accountId] }),
    features: {
        registration: { enabled: true },
        resourceIndicators: {
            useGrantedResource: () => true,
            getResourceServerInfo: () =>
                ({ scope: 'tools', audience: 'api://tools', accessTokenFormat: 'jwt' }),
        },
    },
});

provider.use(async (context, next) => {
    if (context.path === '/jwks')
        console.log('keys');
    if (context.path !== '/sign')
        return next();

    const { header, claims } = await json(context.req);
    const signer = new CompactSign(Buffer.from(JSON.stringify(claims)));
    context.body = await signer.setProtectedHeader({ kid: key.kid, ...header }).sign({ ...key });
    return undefined;
});
provider.listen(Number(port), '127.0.0.1', () => console.log('ready'));
