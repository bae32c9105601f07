import type { BxClient } from '@bx/client';
import { duration } from '@bx/config';
import { type Attributes, BxError, expirySchema, messageOf, type SignInLink } from '@bx/contract';
import { plain, print, printJson, table } from '../terminal.js';
import { connect, type Output } from './connection.js';

export async function listKeys({ json }: Output): Promise<void> {
  const items = await connect().keys();
  if (json) return printJson({ items, nextCursor: null });
  const rows = items.map((key) => [
    ...[key.id, key.subject, key.roles.join(','), key.source, key.status, key.expiresAt ?? ''],
    ...[key.madeBy[0] ?? '', key.lastUsedAt ?? '', key.prefix ?? '', key.label ?? ''],
  ]);
  const titles = [
    'ID',
    'SUBJECT',
    'ROLES',
    'SOURCE',
    'STATUS',
    'EXPIRES',
    'MADE BY',
    'LAST USED',
    'PREFIX',
    'LABEL',
  ];
  print(table([titles, ...rows]));
}

export async function createKey(
  subject: string,
  options: Output & { roles: string; label?: string; attributes?: string; expires?: string },
): Promise<void> {
  const roles = options.roles.split(/[\s,]+/).filter(Boolean);
  const key = await connect().createKey({
    subject,
    label: options.label,
    roles,
    attributes: attributesIn(options.attributes),
    expiresAt: expiryIn(options.expires),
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

function expiryIn(text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  const ms = duration.safeParse(text).data;
  const expiry = expirySchema.safeParse(
    ms === undefined ? text : new Date(Date.now() + ms).toJSON(),
  );
  if (expiry.success) return expiry.data;
  const message = '--expires must be like 90d, 12h, 2030-01-31 or 2030-01-31T17:00:00Z.';
  throw new BxError('invalid_request', message);
}

function attributesIn(text = '{}'): Attributes {
  try {
    return JSON.parse(text) as Attributes;
  } catch (error) {
    throw new BxError('invalid_request', `--attributes is not JSON: ${messageOf(error)}.`);
  }
}
