import { readEnvironment, required } from '@bx/config';
import { Keyring } from '@bx/runtime';
import { print } from '../terminal.js';
import { checkSchemaAt, migrate } from './schema.js';

export async function migrateDatabase(): Promise<void> {
  const env = readEnvironment(process.env);
  const url = required(env, 'DATABASE_URL');
  const { BX_SECRET_KEY: secretKey, BX_OTHER_SECRET_KEYS: otherKeys } = env;
  const keyring = secretKey ? new Keyring(secretKey, otherKeys) : undefined;
  for (const name of await migrate(url, keyring)) print(`Applied ${name}`);

  await checkSchemaAt(url);
  print('The database is up to date.');
}
