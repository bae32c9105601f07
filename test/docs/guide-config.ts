import { createHash } from 'node:crypto';
import { isJsonObject } from '@bx/contract';
import { parse } from 'yaml';
import { type Block, blocksOf } from './markdown.js';

const TOP_LEVEL = ['sandbox', 'blobs', 'models', 'tenants'];

export const START = 'docs/start.md';
export const STARTER_CONFIG = blocksOf(START).find(({ tags }) => tags.includes('file=bx.yaml'))!;

export function isConfig({ language, tags }: Block) {
  return language === 'yaml' && !tags.some((tag) => tag.startsWith('file='));
}

function merged(base: unknown, added: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(added)) return [...base, ...added];
  if (!isJsonObject(base) || !isJsonObject(added)) return added;
  const changed = Object.entries(added).map(([key, value]) => [key, merged(base[key], value)]);
  return { ...base, ...Object.fromEntries(changed) };
}

/** The start page's config with these sections added, where that page tells the reader to. */
export function configWith(sections: string[]) {
  const parts = sections.flatMap((text) =>
    Object.entries(parse(text)).map(([key, value]) =>
      TOP_LEVEL.includes(key) ? { [key]: value } : { tenants: { main: { [key]: value } } },
    ),
  );
  return parts.reduce(merged, parse(STARTER_CONFIG.text)) as { tenants: { main: object } };
}

/** A value for each `${NAME}` of a config, in a form that suits any secret. */
export function secretsFor(config: object, owner: string): Record<string, string> {
  const names = JSON.stringify(config).match(/(?<=\$\{)\w+/g) ?? [];
  const secretOf = (name: string) => createHash('sha256').update(`${owner} ${name}`).digest('hex');
  return Object.fromEntries(names.map((name) => [name, `whsec_${secretOf(name)}`]));
}
