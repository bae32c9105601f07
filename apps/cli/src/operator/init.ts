import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT, readEnvironment } from '@bx/config';
import { BxError, messageOf } from '@bx/contract';
import { print } from '../terminal.js';

const STARTER = join(PACKAGE_ROOT, 'examples/starter/bx.yaml');

export function init(options: { config?: string }): void {
  const file = options.config ?? readEnvironment(process.env).BX_CONFIG;
  const key = randomBytes(32).toString('base64url');
  const text = readFileSync(STARTER, 'utf8').replace('${ADMIN_KEY}', () => `\${ADMIN_KEY:-${key}}`);
  try {
    writeFileSync(file, text, { flag: 'wx', mode: 0o600 });
  } catch (cause) {
    const exists = (cause as NodeJS.ErrnoException).code === 'EEXIST';
    const reason = exists ? 'it already exists, and was left as it is' : messageOf(cause);
    throw new BxError('invalid_file', `Cannot write ${file}: ${reason}.`, { cause });
  }

  print(`Wrote ${file}. It holds a new admin key, so keep it private. Next:\n`);
  print(`  bx up${options.config ? ` --config ${file}` : ''}`);
  print(`  export BX_API_KEY=${key}    # in another terminal`);
  print(`  echo 'print(6 * 7)' | bx exec -`);
}
