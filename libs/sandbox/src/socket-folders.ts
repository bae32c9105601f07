import { chmodSync, chownSync, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

/** A folder below the driver's own, which is private and so guards it. */
export function makeSocketFolder(path: string): void {
  mkdirSync(path, { recursive: true });
  chmodSync(path, 0o755);
  giveToParentsOwner(path);
}

/** The worker may be root while its proxy, which listens in these folders, is not. */
export function giveToParentsOwner(path: string): void {
  const { uid, gid } = statSync(dirname(path));
  if (process.getuid?.() === 0) chownSync(path, uid, gid);
}
