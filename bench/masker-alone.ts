import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type MaskKind, PACKAGE_ROOT } from '@bx/config';
import type { Json } from '@bx/contract';
import { CallTokens, Masker, MaskRules, Tokenizer } from '@bx/policy';
import { Keyring } from '@bx/runtime';
import { transformSync } from '@swc/core';
import { compare, interleave, median } from './figures.js';
import { PAGE_ROWS } from './order-lines.js';
import { personAt } from './people.js';
import type { Rig } from './rig.js';

/** Its masker knew a field by its exact name alone. */
const BASELINE = 'd0fe355';
const ROUNDS = 9;

const CURRENT = { Masker, MaskRules, CallTokens };
type Version = typeof CURRENT;

/**
 * Compares the masker's own CPU time, which a busy machine changes least, with the baseline's.
 * Resolves to the milliseconds that it takes more, under each mask.
 */
export async function maskerAlone(
  rig: Rig,
  rows: number,
  masks: Record<string, Record<string, MaskKind>>,
): Promise<Map<string, number>> {
  const baseline = await loadBaseline(rig.folder);
  const pages = Array.from({ length: rows / PAGE_ROWS }, (_, page) => {
    const people = Array.from({ length: PAGE_ROWS }, (_, at) => personAt(page * PAGE_ROWS + at));
    return JSON.parse(JSON.stringify(people)) as Json;
  });

  const addedMs = new Map<string, number>();
  for (const [name, mask] of Object.entries(masks)) {
    console.log(`The masker alone, on ${rows} rows under ${name}: ${ROUNDS} rounds`);
    const times = await interleave(
      { rounds: ROUNDS, warmUps: 2 },
      {
        [BASELINE]: () => cpuTime(baseline, mask, pages),
        now: () => cpuTime(CURRENT, mask, pages),
      },
    );
    compare(times);
    addedMs.set(name, median(times.now) - median(times[BASELINE]));
  }
  return addedMs;
}

function cpuTime(version: Version, mask: Record<string, MaskKind>, pages: Json[]): Promise<number> {
  const tokens = new version.CallTokens(new Tokenizer(new Keyring('bench'), 'bench'));
  const masker = new version.Masker(new version.MaskRules(Object.entries(mask)), tokens);
  const before = process.threadCpuUsage();
  for (const page of pages) masker.mask(page);
  const { user, system } = process.threadCpuUsage(before);
  return Promise.resolve((user + system) / 1000);
}

/** Compiles the two libraries that masking needs, as git has them. */
async function loadBaseline(folder: string): Promise<Version> {
  const git = (...args: string[]): string =>
    execFileSync('git', args, { cwd: PACKAGE_ROOT, encoding: 'utf8' });
  const urlOf = (path: string): string => pathToFileURL(join(folder, path)).href;

  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  const paths = git('ls-tree', '-r', '--name-only', BASELINE, 'libs/policy', 'libs/json');
  for (const path of paths.trim().split('\n')) {
    const { code } = transformSync(git('show', `${BASELINE}:${path}`), {
      swcrc: false,
      jsc: { target: 'es2024', parser: { syntax: 'typescript' } },
    });
    const file = join(folder, path.replace(/\.ts$/, '.js'));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, code.replaceAll('@bx/json', urlOf('libs/json/src/index.js')));
  }
  const modules = ['masks/masker', 'masks/mask-rules', 'tokens/call-tokens'].map(
    (name) => import(urlOf(`libs/policy/src/${name}.js`)) as Promise<object>,
  );
  return Object.assign({}, ...(await Promise.all(modules))) as Version;
}
