import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { McpConfig } from '@bx/config';
import { attempt, routeTo, statOf } from './paths.js';

/** Addresses with no password in them, and the authority that vouches for those. */
const PUBLIC_NPM_SETTING = /^\s*((?:@[\w.-]+:)?registry|cafile)\s*=\s*"?([^\s@"$]+)"?\s*$/gm;

/** The launcher's cache holds every server's home. */
export function homesFolder(): string {
  const { BX_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  const cache = BX_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'bx');
  return routeTo(join(cache, 'mcp-homes')).real;
}

/** A home of the server's own, which keeps what a launcher downloads. Absent on a read-only disk. */
export function makeHome({ surroundings }: McpConfig): string | undefined {
  const home = join(
    homesFolder(),
    createHash('sha256').update(surroundings.id).digest('hex').slice(0, 16),
  );
  return attempt(() => {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    return home;
  });
}

/** What npm and Python would have found through the user's home, as variables. */
export function settingsFromUsersHome({ command = '' }: McpConfig): Record<string, string> {
  const settings: Record<string, string> = {};
  if (/^(npx|npm|pnpm)$/.test(basename(command))) {
    const npmrc = attempt(() => readFileSync(join(homedir(), '.npmrc'), 'utf8')) ?? '';
    for (const [, name, value] of npmrc.matchAll(PUBLIC_NPM_SETTING)) {
      settings[`npm_config_${name}`] = value!;
    }
  }
  if (statOf(userPackages())) settings.PYTHONUSERBASE = join(userPackages(), '..');
  return settings;
}

/** Where `pip install --user` puts them. */
export function userPackages(): string {
  return join(homedir(), '.local/lib');
}
