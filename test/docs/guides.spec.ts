import { basename } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { demoErp, ERP_TOKEN } from '../support/demo-erp.js';
import { startModelServer } from '../support/model-server.js';
import { scratchDir, scratchFile } from '../support/scratch.js';
import { Stack } from '../support/stack.js';
import { configWith, isConfig, secretsFor, START, STARTER_CONFIG } from './guide-config.js';
import { type Block, blocksOf } from './markdown.js';
import { Reader } from './reader.js';
import { PAGES } from './repository.js';

// CONTRIBUTING.md explains the tags of a block.

const BX = 'http://127.0.0.1:8080';
const DEMO_ERP = 'http://127.0.0.1:8090';
const GUIDES = PAGES.filter((page) => page === START || page.startsWith('docs/guides/')).filter(
  (page) => blocksOf(page).some(isStep),
);

function fileOf({ tags }: Block) {
  return tags.find((tag) => tag.startsWith('file='))?.slice('file='.length);
}

function isStep(block: Block) {
  const { language, tags } = block;
  return /^(sh|python|javascript)$/.test(language) && !tags.includes('unrun') && !fileOf(block);
}

function savedCopyOf(page: string, name: string) {
  return scratchFile(name, blocksOf(page).find((block) => fileOf(block) === name)!.text);
}

let erpUrl: string;
const variables = new Map<string, Record<string, string>>();

/** One bx serves all the pages at once, each as a tenant with that page's config. */
beforeAll(async () => {
  erpUrl = (await demoErp()).url;
  const model = await startModelServer((messages) => {
    const { role, content } = messages.at(-1)!;
    if (role === 'tool') return { text: `There are ${/\d+(?=\D*$)/.exec(content)?.[0]}.` };
    return { calls: ['len(bx.erp.get_orders(status="pending"))'] };
  });
  const modelVariables = { BX_MODEL_URL: model.url, BX_MODEL: 'stand-in' };
  const dataDir = scratchDir();
  const database = `postgres://bx@localhost:5432/postgres?host=${dataDir}/run`;

  const tenants = GUIDES.map((page) => {
    const sections = blocksOf(page).filter((b) => isConfig(b) && !b.tags.includes('unrun'));
    const tenant = configWith(sections.map(({ text }) => text)).tenants.main;
    const env = {
      ...secretsFor(tenant, page),
      ...modelVariables,
      ERP_TOKEN,
      DWH_URL: database,
      OWNER_DATABASE_URL: database,
    };
    variables.set(page, env);
    const text = JSON.stringify(tenant)
      .replaceAll(DEMO_ERP, erpUrl)
      .replace(/(?<="plugin":")\.\/([^"]+)/g, (_, name: string) => savedCopyOf(page, name))
      .replace(/\$\{(\w+)}/g, (_, name: keyof typeof env) => env[name]);
    return [basename(page, '.md'), JSON.parse(text)];
  });
  const { url } = await Stack.start(
    { tenants: Object.fromEntries(tenants) },
    { env: modelVariables, dataDir },
  );
  for (const env of variables.values()) env.BX_URL = url;
});

function patternOf(line: string) {
  const parts = line.split(/ ?… ?/).map((part) => part.replace(/[^\w\s]/g, '\\$&'));
  return new RegExp(parts.join('.*'));
}

it.concurrent.each(GUIDES)('%s works as written', async (page) => {
  const env = variables.get(page)!;
  const reader = new Reader(env);
  const waiting: Promise<unknown>[] = [];
  let printed = '';
  const follow = async (block: Block) => {
    const { hasFailed, output } = await reader.run(block);
    const failure = hasFailed === block.tags.includes('fails') ? undefined : block.text + output;
    expect(failure).toBeUndefined();
    return output;
  };

  for (const written of [STARTER_CONFIG, ...blocksOf(page)]) {
    const text = written.text.replaceAll(DEMO_ERP, erpUrl).replaceAll(BX, env.BX_URL!);
    const block = { ...written, text };
    const file = fileOf(block);
    if (file) reader.write(file, block.text);
    else if (block.tags.includes('output')) {
      for (const line of block.text.trim().split('\n')) expect(printed).toMatch(patternOf(line));
    } else if (block.tags.includes('waits')) {
      waiting.push(follow(block));
      await Promise.race([waiting.at(-1), reader.pendingRequest()]);
    } else if (isStep(block)) printed = await follow(block);
  }
  await Promise.all(waiting);
});
