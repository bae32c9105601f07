import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { BxError, messageOf } from '@bx/contract';

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

/**
 * The variables that the folders of BX_SECRETS_DIR hold, one a file, and that `env` does not set.
 * Files with other names, such as `client.pem`, are for the config to refer to by path.
 */
export function readSecretFiles(env: NodeJS.ProcessEnv): Record<string, string> {
  const folders = (env.BX_SECRETS_DIR ?? '').split(delimiter).filter(Boolean);
  const paths = new Map<string, string>();

  for (const folder of folders) {
    for (const name of attempt(folder, () => readdirSync(folder))) {
      if (!VARIABLE_NAME.test(name) || env[name]) continue;
      const [path, earlier] = [join(folder, name), paths.get(name)];
      if (earlier) throw refusal(`has ${name} twice: ${earlier} and ${path}`);
      paths.set(name, path);
    }
  }
  return Object.fromEntries([...paths].map(([name, path]) => [name, readValue(path)]));
}

function readValue(path: string): string {
  const text = attempt(path, () => readFileSync(path, 'utf8'));
  // The environment would silently cut the value there.
  if (text.includes('\0')) throw refusal(`has ${path}, which is not text`);
  // Editors and `echo` end a file with a line break that is no part of the secret.
  return text.replace(/\r?\n$/, '');
}

function attempt<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    throw refusal(`names ${path}, which cannot be read: ${messageOf(cause)}`);
  }
}

function refusal(problem: string): BxError {
  return new BxError('invalid_config', `BX_SECRETS_DIR ${problem}.`);
}
