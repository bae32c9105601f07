import { execFile } from 'node:child_process';
import { globSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PACKAGE_ROOT } from '@bx/config';
import { scratchDir } from './scratch.js';

const run = promisify(execFile);

/** Installs the client with pip, over the venv that `npm test` provides, and runs Python with it. */
export async function pythonWithClient() {
  const python = join(process.env.BX_CLIENT_VENV!, 'bin/python');
  const prefix = scratchDir();
  const offline = ['--no-index', '--no-build-isolation', '--disable-pip-version-check'];
  const source = join(PACKAGE_ROOT, 'sdk-stubs/python-client');
  await run(python, [
    '-I',
    '-m',
    'pip',
    '--isolated',
    'install',
    ...offline,
    '--prefix',
    prefix,
    source,
  ]);
  const [PYTHONPATH] = globSync(join(prefix, 'lib/*/site-packages'));

  return (args: string[], env: Record<string, string> = {}, input = '') => {
    const running = run(python, args, { cwd: PACKAGE_ROOT, env: { PYTHONPATH, ...env } });
    running.child.stdin!.end(input);
    return running;
  };
}

export type Python = Awaited<ReturnType<typeof pythonWithClient>>;
