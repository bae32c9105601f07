import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';

const folders: string[] = [];
const cleanUps: (() => unknown)[] = [];

afterAll(async () => {
  for (const cleanUp of cleanUps.toReversed()) await cleanUp();
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** Runs after the file's last test, in reverse order. */
export function atEnd(cleanUp: () => unknown) {
  cleanUps.push(cleanUp);
}

export function scratchDir() {
  folders.push(mkdtempSync(join(tmpdir(), 'bx-test-')));
  return folders.at(-1)!;
}

export function scratchFile(name: string, content: string | Buffer) {
  const path = join(scratchDir(), name);
  writeFileSync(path, content);
  return path;
}
