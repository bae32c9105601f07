import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import { describe, it } from '@jest/globals';
import { parse } from 'yaml';
import { connect } from '../support/connector.js';
import { serve } from '../support/http-server.js';

const FOLDER = join(resolve(PACKAGE_ROOT, process.env.BX_DATASETS ?? '../shared'), 'openapi');

/** A valid value for every secret and id in the examples. */
export const GUID = '3f2b8c1e-7a4d-4e6f-9b0a-1c2d3e4f5a6b';

/** By the name of each one's folder in examples/. */
export const DOCUMENTS = {
  xero: join(FOLDER, 'xero-accounting.yaml'),
  'business-central': join(FOLDER, 'business-central-v1.yaml'),
  'amazon-vendor': join(FOLDER, 'amazon-vendor-orders.swagger2.json'),
  adyen: join(FOLDER, 'adyen-transfers-v4.json'),
};
export type Vendor = keyof typeof DOCUMENTS;
export const VENDORS = Object.keys(DOCUMENTS) as Vendor[];

export function withDocuments(title: string, defineTests: () => void) {
  if (Object.values(DOCUMENTS).every(existsSync)) describe(title, defineTests);
  else it.skip(`${title}: BX_DATASETS does not hold the vendors' documents`, () => undefined);
}

export function exampleOf(vendor: Vendor) {
  return join(PACKAGE_ROOT, 'examples', vendor, 'bx.yaml');
}

/** The example's connector, with the system and its token server both on loopback. */
export async function connectExample(vendor: Vendor, baseUrl: string, changes = {}) {
  const text = readFileSync(exampleOf(vendor), 'utf8').replace(/\$\{[^}]+\}/g, GUID);
  const [settings] = Object.values<{ auth: Record<string, string> }>(
    parse(text).tenants.main.connectors,
  );
  const tokens = await serve(() => ({ access_token: 'an-access-token', expires_in: 3600 }));
  // A refresh token needs a proxy's database, and ends in the same header as this grant.
  const grant = { type: 'clientCredentials', tokenUrl: tokens.url, refreshToken: undefined };
  const auth = { ...settings!.auth, ...(settings!.auth.tokenUrl && grant) };
  return connect({
    ...settings,
    openapi: DOCUMENTS[vendor],
    baseUrl,
    auth,
    rateLimit: [],
    ...changes,
  });
}
