import { globSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';

/** The checkout's own files, by their paths from the root. */
export const FILES = globSync('**', {
  cwd: PACKAGE_ROOT,
  withFileTypes: true,
  exclude: ({ name }) => ['node_modules', 'dist', 'coverage', '__pycache__'].includes(name),
})
  .filter((entry) => entry.isFile())
  .map(({ parentPath, name }) => relative(PACKAGE_ROOT, join(parentPath, name)))
  .sort();

export const PAGES = FILES.filter((file) => /^(docs\/.*|[A-Z]+)\.md$/.test(file));

export function read(file: string) {
  return readFileSync(join(PACKAGE_ROOT, file), 'utf8');
}
