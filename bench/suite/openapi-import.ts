import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { loadConfig, PACKAGE_ROOT } from '@bx/config';
import { loadConnector } from '@bx/connectors';
import { verdict } from '../figures.js';

const TARGET_MS = 2000;
const FOLDER = join(resolve(PACKAGE_ROOT, process.env.BX_DATASETS ?? '../shared'), 'openapi');

/** Each document is loaded once, as at a proxy's start. No request is sent. */
export async function openApiImport(): Promise<boolean> {
  if (!existsSync(FOLDER)) {
    console.log(`Skipping the import of API descriptions: there is no ${FOLDER}.`);
    return true;
  }

  const figures: Record<string, { operations: number; skipped: number; ms: number }> = {};
  for (const name of readdirSync(FOLDER).filter((file) => /\.(json|yaml)$/.test(file))) {
    const config = configFor(join(FOLDER, name));
    const start = performance.now();
    const connector = await loadConnector('api', config);
    const ms = Math.round(performance.now() - start);
    figures[name] = {
      operations: connector.operations.length,
      skipped: connector.skipped.length,
      ms,
    };
    await connector.close();
  }

  console.table(figures);
  const isMet = Object.values(figures).every(({ skipped, ms }) => skipped === 0 && ms < TARGET_MS);
  return verdict('every operation of each document within 2 s', isMet);
}

function configFor(openapi: string): Parameters<typeof loadConnector>[1] {
  const folder = mkdtempSync(join(tmpdir(), 'bx-bench-'));
  const file = join(folder, 'bx.yaml');
  writeFileSync(file, JSON.stringify({ tenants: { main: { connectors: { api: { openapi } } } } }));
  const config = loadConfig(file, {}).tenants.get('main')?.connectors.get('api');
  rmSync(folder, { recursive: true });
  if (!config) throw new Error('The config has no connector');
  return config;
}
