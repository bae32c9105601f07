import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT, VERSION } from '@bx/config';
import { FAILURE_CODES, PROBLEM_CODES } from '@bx/contract';
import { expect, it } from '@jest/globals';
import { generatedSources } from '../python-client/generated-sources.js';
import { parameters, routes, shapes } from './reference/api.js';
import { commands } from './reference/commands.js';
import { config, CONFIG_KEYS, environment, VARIABLES } from './reference/config.js';
import { failures, problems } from './reference/errors.js';
import { limits } from './reference/limits.js';
import { metrics } from './reference/metrics.js';
import { javascript, python } from './reference/sdk.js';
import { FILES, PAGES, read } from './repository.js';

const GENERATORS: Record<string, (argument: string) => string> = {
  commands,
  config,
  environment,
  failures,
  javascript,
  limits,
  metrics,
  parameters,
  problems,
  python,
  routes,
  shapes,
};

const GENERATED = /(<!-- generated: (\w+) ?(\w*) -->)[^]*?(<!-- end -->)/g;

/** Signals between bx's own parts, which no caller is given. */
const PRIVATE_CODES = ['handed_over', 'needs_proxy'];

it.each(PAGES.filter((page) => page.startsWith('docs/reference/')))(
  '%s is as `npm run docs` writes it',
  (page) => {
    const current = read(page).replace(GENERATED, (_, start, name, argument, end) =>
      [start, GENERATORS[name]!(argument), end].join('\n\n'),
    );
    if (process.env.BX_WRITE_DOCS) writeFileSync(join(PACKAGE_ROOT, page), current);
    expect(read(page)).toBe(current);
  },
);

it('has the Python client as `npm run docs` writes it, under the version of bx', async () => {
  for (const [name, current] of Object.entries(await generatedSources())) {
    const file = `sdk-stubs/python-client/bx_client/${name}`;
    if (process.env.BX_WRITE_DOCS) writeFileSync(join(PACKAGE_ROOT, file), current);
    expect(read(file)).toBe(current);
  }
  expect(read('sdk-stubs/python-client/pyproject.toml')).toContain(`version = "${VERSION}"`);
});

it('has a description of each config key and variable, from its schema', () => {
  const bare = [...CONFIG_KEYS, ...VARIABLES].filter(({ description }) => !description);
  expect(bare.map(({ path }) => path)).toEqual([]);
});

it('lists each code that the source gives a BxError, and none that it never names', () => {
  const source = FILES.filter((file) => /^(apps|libs|sandbox-images|sdk-stubs)\//.test(file))
    .filter((file) => /(?<!\.spec|error-codes)\.(ts|py)$/.test(file))
    .map(read)
    .join('\n');
  const thrown = [...source.matchAll(/new BxError\(\s*'(\w+)'/g)].map(([, code]) => code!);
  const listed = Object.values({ ...PROBLEM_CODES, ...FAILURE_CODES }).flatMap(Object.keys);

  expect(thrown).toContain('denied');
  expect(thrown.filter((code) => ![...listed, ...PRIVATE_CODES].includes(code))).toEqual([]);
  expect(listed.filter((code) => !new RegExp(`['"]${code}['"]`).test(source))).toEqual([]);
});
