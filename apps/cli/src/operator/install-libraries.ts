import { spawnSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { loadConfig, PACKAGE_ROOT, readEnvironment } from '@bx/config';
import { BxError } from '@bx/contract';
import { print } from '../terminal.js';

const INSTALLER = join(PACKAGE_ROOT, 'sandbox-images/python/install_libraries.py');

export function installLibraries(options: { config?: string }): void {
  const env = readEnvironment(process.env);
  const { libraries } = loadConfig(options.config ?? env.BX_CONFIG, process.env, [
    'worker',
  ]).sandbox;
  const folder = resolve(env.BX_LIBRARIES);
  const { status, error } = spawnSync(env.BX_PYTHON, ['-I', INSTALLER, folder, ...libraries], {
    stdio: 'inherit',
  });
  if (status !== 0) {
    const cause = error ? ` ${error.message}` : '';
    throw new BxError('invalid_config', `sandbox.libraries could not be installed.${cause}`);
  }
  print(
    libraries.length > 0
      ? `Installed ${libraries.join(', ')} in ${folder}. Restart the workers to use them.`
      : 'The config has no sandbox.libraries, so none are installed.',
  );
}
