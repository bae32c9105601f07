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
  options: Output & { roles: string },
): Promise<void> {
  const roles = options.roles.split(/[\s,]+/).filter(Boolean);
  const key = await connect().createKey({ subject, roles });
  if (options.json) return printJson(key);
  console.error(plain(`Created key ${key.id} for ${subject}. Its secret is not shown again:`));
  print(key.secret);
}

export async function revokeKey(id: string, { json }: Output): Promise<void> {
  await connect().revokeKey(id);
  if (json) printJson({ id, revoked: true });
  else print(`Revoked key ${id}.`);
}
