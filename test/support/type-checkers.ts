import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { stubsFor } from '@bx/catalog';
import type { Operation } from '@bx/plugin';
import { it } from '@jest/globals';
import { scratchDir } from './scratch.js';

const TSC = join(dirname(createRequire(import.meta.url).resolve('typescript')), 'tsc.js');

/** `npm test` provides mypy. */
export function itWithMypy(title: string, test: () => Promise<void>) {
  if (process.env.LINTERS) it(title, test);
  else it.skip(`${title}: LINTERS does not name a folder with mypy`, test);
}

/** The errors that mypy finds in the operations' stub, and in code that uses it. */
export function mypyErrors(operations: Operation[], code: string) {
  const cwd = folderWith(operations, 'cell.py', code);
  return errorsOf(join(process.env.LINTERS!, 'mypy'), ['--strict', 'bx.pyi', 'cell.py'], cwd);
}

export function tscErrors(operations: Operation[], code: string) {
  const options = '--noEmit --strict --target es2022 --lib es2022 --module es2022'.split(' ');
  const cwd = folderWith(operations, 'cell.mts', code);
  return errorsOf(process.execPath, [TSC, ...options, 'bx.d.ts', 'cell.mts'], cwd);
}

function folderWith(operations: Operation[], name: string, text: string) {
  const folder = scratchDir();
  for (const file of [...stubsFor(operations).files, { name, text }]) {
    writeFileSync(join(folder, file.name), file.text);
  }
  return folder;
}

function errorsOf(program: string, args: string[], cwd: string) {
  return new Promise<string[]>((resolve, reject) =>
    execFile(program, args, { cwd }, (error, output) => {
      const errors = output.split('\n').filter((line) => /: error|^error/.test(line));
      if (error && errors.length === 0) reject(error);
      else resolve(errors);
    }),
  );
}
