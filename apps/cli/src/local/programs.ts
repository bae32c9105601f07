import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { BxError } from '@bx/contract';

/** The first of these programs that is on PATH. */
export function findProgram(...names: string[]): string {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const found = names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(isExecutable);
  if (found) return found;
  const message = `${names.join(' or ')} is not on PATH. Start bx through bin/bx, which installs it.`;
  throw new BxError('missing_program', message);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
