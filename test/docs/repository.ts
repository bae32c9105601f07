import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';

/** Every file that is committed or could be, by its path from the root. */
export const FILES = execFileSync('git', ['ls-files', '-coz', '--exclude-standard'], {
  cwd: PACKAGE_ROOT,
  encoding: 'utf8',
})
  .split('\0')
  .filter((file) => file && existsSync(join(PACKAGE_ROOT, file)));

export const PAGES = FILES.filter((file) => /^(docs\/.*|[A-Z]+)\.md$/.test(file));

export function read(file: string) {
  return readFileSync(join(PACKAGE_ROOT, file), 'utf8');
}
