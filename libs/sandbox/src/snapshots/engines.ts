// A snapshot is stored under the name of its engine, which says what can open it:
//
//   snapshot-3 python-3.13.1 numpy-2.3.0 …             Python's state alone
//   session-1 quickjs-… snapshot-3 python-3.13.1 …     a manifest, and then each kernel's state

import type { SandboxDriver } from '../sandbox.js';

const MANIFEST = 'session-1';
const PYTHON = /snapshot-(\d+) python-(\d+)\.(\d+)\S*(.*)$/;

type Engines = Pick<SandboxDriver, 'engine' | 'javascriptEngines'>;

export function engineName(driver: Engines, { hasManifest }: { hasManifest: boolean }): string {
  return hasManifest
    ? `${MANIFEST} ${driver.javascriptEngines[0]} ${driver.engine}`
    : driver.engine;
}

export function hasManifest(engine: string): boolean {
  return engine.startsWith(`${MANIFEST} `);
}

/**
 * A regular expression for the engines whose snapshots this driver opens. Any libraries will do,
 * but functions are saved as bytecode, which fits one minor version of Python.
 */
export function readableEngines(driver: Engines): string {
  const [, format, major, minor] = PYTHON.exec(driver.engine) ?? [];
  const formats = Array.from({ length: Number(format) }, (_, earlier) => earlier + 1).join('|');
  const manifest = `${MANIFEST} (${driver.javascriptEngines.join('|')}) `;
  return `^(${manifest})?snapshot-(${formats}) python-${major}[.]${minor}[.]`;
}

export function librariesDiffer(driver: Engines, engine: string): boolean {
  return PYTHON.exec(engine)?.[4] !== PYTHON.exec(driver.engine)?.[4];
}
