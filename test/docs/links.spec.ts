import { dirname, join } from 'node:path';
import { expect, it } from '@jest/globals';
import { anchorsOf, proseOf } from './markdown.js';
import { FILES, PAGES, read } from './repository.js';

const TOP_FOLDERS = new Set(FILES.flatMap((file) => /^([^/]+)\//.exec(file)?.[1] ?? []));
const FROM_THE_ROOT = new RegExp(
  `(?<![\\w/.-])(?:${[...TOP_FOLDERS].join('|')})/[\\w./-]*\\w`,
  'g',
);
const SOURCE_FILE = /`([\w./-]+\.(?:tsx?|py))`/g;
const PAGE_IN_SOURCE = /\bdocs\/[\w/-]+\.md(?:#[\w-]+)?/g;

function exists(target: string) {
  const [path, anchor] = target.split('#') as [string, string?];
  if (anchor !== undefined) return FILES.includes(path) && anchorsOf(read(path)).includes(anchor);
  return FILES.some((file) => file === path || file.startsWith(`${path}/`));
}

function linksOf(page: string, markdown: string) {
  return [...proseOf(markdown).matchAll(/]\((?!https?:)([^)]+)\)/g)].map(([, link]) =>
    link!.startsWith('#') ? page + link : join(dirname(page), link!),
  );
}

/** A source file may be named by the end of its path, unless the page's own examples make it up. */
function deadIn(page: string, markdown: string) {
  const paths = markdown.replace(/]\([^)]+\)/g, ']').match(FROM_THE_ROOT) ?? [];
  const unknownFiles = [...proseOf(markdown).matchAll(SOURCE_FILE)]
    .map(([, name]) => name!)
    .filter((name) => !markdown.includes(` file=${name}\n`))
    .filter((name) => !FILES.some((file) => `/${file}`.endsWith(`/${name}`)));
  const targets = [...linksOf(page, markdown), ...paths];
  return [...new Set([...targets.filter((target) => !exists(target)), ...unknownFiles])];
}

it.each(PAGES)('%s names only pages, headings and paths that exist', (page) => {
  expect(deadIn(page, read(page))).toEqual([]);
});

it('finds each kind of dead reference', () => {
  const markdown = [
    '[a](gone.md) [b](start.md#gone) [c](#gone) `libs/gone/src` `gone/jail.ts`',
    '[d](start.md#4-read) [e](../examples) `bin/bx` `links.spec.ts` [f](https://cel.dev)',
  ].join('\n');
  expect(deadIn('docs/start.md', markdown)).toEqual([
    'docs/gone.md',
    'docs/start.md#gone',
    'libs/gone/src',
    'gone/jail.ts',
  ]);
});

it('has every page that the source and its messages name', () => {
  const others = FILES.filter((file) => !/\.(md|png|br|gz|xls)$|^test\/docs\//.test(file));
  const named = others.flatMap((file) =>
    (read(file).match(PAGE_IN_SOURCE) ?? []).map((page) => ({ file, page })),
  );
  expect(named).not.toEqual([]);
  expect(named.filter(({ page }) => !exists(page))).toEqual([]);
});

it('lists every page in the README', () => {
  const listed = linksOf('README.md', read('README.md'));
  expect(PAGES.filter((page) => page !== 'README.md' && !listed.includes(page))).toEqual([]);
});
