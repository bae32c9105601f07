import type { Attributes, SignInLink } from '@bx/api';
import type { BxClient } from '@bx/client';
import { BxError, messageOf } from '@bx/errors';
import { plain, print, printJson, table } from '../terminal.js';
import { connect, type Output } from './connection.js';

export async function listKeys({ json }: Output): Promise<void> {
  const items = await connect().keys();
  if (json) return printJson({ items, nextCursor: null });
  const rows = items.map(({ id, subject, roles, source, revokedAt }) => {
    return [id, subject, roles.join(','), source, revokedAt ? 'revoked' : 'active'];
  });
  print(table([['ID', 'SUBJECT', 'ROLES', 'SOURCE', 'STATUS'], ...rows]));
}

export async function createKey(
  subject: string,
  options: Output & { roles: string; attributes?: string },
): Promise<void> {
  const roles = options.roles.split(/[\s,]+/).filter(Boolean);
  const key = await connect().createKey({
    subject,
    roles,
    attributes: attributesIn(options.attributes),
  });
  if (options.json) return printJson(key);
  console.error(plain(`Created key ${key.id} for ${subject}. Its secret is not shown again:`));
  print(key.secret);
}

export async function revokeKey(id: string, { json }: Output): Promise<void> {
  await connect().revokeKey(id);
  if (json) printJson({ id, revoked: true });
  else print(`Revoked key ${id}.`);
}

export async function reinstatePerson(id: string, { json }: Output): Promise<void> {
  await connect().reinstateKey(id);
  if (json) printJson({ id, revoked: false });
  else print(`Reinstated ${id}.`);
}

export async function printSignInLink({ json }: Output): Promise<void> {
  const url = await signInLink(connect());
  if (json) printJson({ url });
  else print(url);
}

export async function signInLink(client: BxClient): Promise<string> {
  const { path } = await client.request<SignInLink>('POST', '/v1/auth/links');
  return client.urlOf(path).href;
}

function attributesIn(text = '{}'): Attributes {
  try {
    return JSON.parse(text) as Attributes;
  } catch (error) {
    throw new BxError('invalid_request', `--attributes is not JSON: ${messageOf(error)}.`);
  }
}
