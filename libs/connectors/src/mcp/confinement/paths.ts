import { readdirSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

const MAX_LINKS = 40;

/** Where a path leads, and the symbolic links on the way: from where each lies, to its text. */
export interface Route {
  real: string;
  links: Map<string, string>;
}

/** Unlike `realpath`, this also answers for a path that does not exist yet. */
export function routeTo(path: string): Route {
  const links = new Map<string, string>();
  const ahead = resolve(path).split('/');
  let real = '/';
  for (let followed = 0; ahead.length > 0;) {
    real = join(real, ahead.shift()!);
    const target = followed < MAX_LINKS ? attempt(() => readlinkSync(real)) : undefined;
    if (target === undefined) continue;
    followed++;
    links.set(real, target);
    ahead.unshift(...target.split('/'));
    real = target.startsWith('/') ? '/' : dirname(real);
  }
  return { real, links };
}

export function isWithin(path: string, folder: string): boolean {
  return folder === '/' || `${path}/`.startsWith(`${folder}/`);
}

/** The path itself, and then each folder above it. */
export function upFrom(path: string): string[] {
  return path === '/' ? [path] : [path, ...upFrom(dirname(path))];
}

export function statOf(path: string): Stats | undefined {
  return attempt(() => statSync(path));
}

export function entriesOf(folder: string): string[] {
  return (attempt(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));
}

/** What bx's user cannot read counts as absent. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
