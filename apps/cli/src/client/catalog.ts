import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { BxError, type CatalogEntry, type CatalogItem, messageOf, type Stubs } from '@bx/contract';
import { heading, indented, plain, print, printJson, styled, table } from '../terminal.js';
import { connect, type Output } from './connection.js';

export interface CatalogOptions extends Output {
  agent?: string;
  role?: string;
  denied?: boolean;
  out?: string;
}

const ACCESS: Record<CatalogItem['access'], string> = {
  read: 'read',
  unattended: 'write',
  approval: 'write, needs approval',
  denied: 'denied',
};

export async function showCatalog(words: string[], options: CatalogOptions): Promise<void> {
  const { agent, role, denied, json } = options;
  const items = await connect().catalog({ agent, role, denied, q: words.join(' ') });
  if (json) return printJson({ items, nextCursor: null });
  if (items.length === 0) print(`No operation that ${role ?? 'you'} may use matches.`);
  for (const { signature, access, summary } of items) {
    print(styled('bold', `bx.${signature}`));
    print(indented(`[${ACCESS[access]}] ${summary}`));
  }
}

export async function explainOperation(name: string, options: CatalogOptions): Promise<void> {
  const { agent, role, json } = options;
  const entry = await connect().catalogEntry(name.replace(/^bx\./, ''), { agent, role });
  if (json) return printJson(entry);

  print(plain(entry.text.python));
  for (const [title, rows] of sectionsOf(entry).filter(([, rows]) => rows.length > 0)) {
    heading(title);
    print(indented(table(rows)));
  }
}

function sectionsOf(entry: CatalogEntry): [title: string, rows: string[][]][] {
  const by = (role: string): string => `by ${role}`;
  return [
    [`Access: ${ACCESS[entry.access]}`, entry.reasons.map((reason) => [reason])],
    ['Only rows where', entry.rows.map(({ rule, role }) => [rule, by(role)])],
    ['Masked fields', entry.masks.map(({ path, kind, role }) => [path, kind, by(role)])],
    ['Masked in text', entry.textMasks.map(({ pattern, kind, role }) => [pattern, kind, by(role)])],
  ];
}

export async function writeStubs({ agent, role, json, out = '.' }: CatalogOptions): Promise<void> {
  const query = { agent, role };
  const { files } = await connect().request<Stubs>('GET', '/v1/catalog/stubs', { query });
  const paths = files.map(({ name, text }) => {
    const path = join(out, basename(name));
    try {
      mkdirSync(out, { recursive: true });
      writeFileSync(path, text);
    } catch (cause) {
      throw new BxError('invalid_file', `Cannot write ${path}: ${messageOf(cause)}`, { cause });
    }
    return path;
  });
  if (json) return printJson({ files: paths });
  print(`Wrote ${paths.join(' and ')}.`);
}
