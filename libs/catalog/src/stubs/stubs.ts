import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@bx/config';
import type { Stubs } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { pythonStub } from './python-stub.js';
import { typescriptStub } from './typescript-stub.js';

const WRITERS = { 'bx.pyi': pythonStub, 'bx.d.ts': typescriptStub };

/** Type declarations for editors and checkers: the SDK's own, then these operations. */
export function stubsFor(operations: Operation[]): Stubs {
  const files = Object.entries(WRITERS).map(([name, write]) => {
    const sdk = readFileSync(join(PACKAGE_ROOT, 'sdk-stubs', 'typings', name), 'utf8');
    return { name, text: `${sdk}\n${write(operations)}` };
  });
  return { files };
}
