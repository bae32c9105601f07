import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { McpConfig } from '@bx/config';
import { makeHome, settingsFromUsersHome, userPackages } from './server-home.js';
import { viewFor } from './server-view.js';

const ISOLATION = [
  ...['--unshare-all', '--share-net', '--unshare-user', '--cap-drop', 'ALL'],
  ...['--new-session', '--die-with-parent', '--dev', '/dev'],
];
const OWN_PROC = ['--proc', '/proc'];
const PASSING_HOME = '/tmp/home';

/**
 * Bubblewrap's options for a server. It keeps the host's network, and has its own processes, its
 * own /tmp and home, and a view of the files that it needs.
 */
export async function confine(config: McpConfig, given: Record<string, string>): Promise<string[]> {
  const proc = await procOptions();
  const env = { ...settingsFromUsersHome(config), ...given };
  const view = viewFor(config, env);
  view.show(userPackages());
  const home = makeHome(config);
  const variables = { HOME: home ?? PASSING_HOME, TMPDIR: '/tmp', ...env };
  return [
    [...ISOLATION, ...proc, '--tmpfs', '/tmp'],
    home ? ['--bind', home, home] : ['--dir', PASSING_HOME],
    view.arguments(['/', '/tmp', '/dev']),
    ['--remount-ro', '/', '--chdir', config.cwd, '--clearenv'],
    ...Object.entries(variables).map(([name, value]) => ['--setenv', name, value]),
  ].flat();
}

/** A container that masks parts of /proc lets nobody mount another. Its server gets none. */
async function procOptions(): Promise<string[]> {
  if (!(await refusalOf(OWN_PROC))) return OWN_PROC;
  const refusal = await refusalOf([]);
  if (!refusal) return [];
  throw new Error(
    `it cannot be confined on this host (${refusal}). "Confinement" in docs/guides/connect-mcp.md says what to do`,
  );
}

async function refusalOf(options: string[]): Promise<string | undefined> {
  const args = ['--ro-bind', '/', '/', ...ISOLATION, ...options, '/bin/sh', '-c', ''];
  try {
    await promisify(execFile)('bwrap', args, { env: { PATH: process.env.PATH } });
    return undefined;
  } catch (error) {
    const { code, stderr } = error as { code?: unknown; stderr?: string };
    return code === 'ENOENT' ? 'bubblewrap is not installed' : stderr?.trim() || String(error);
  }
}
