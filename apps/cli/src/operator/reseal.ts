import { readEnvironment, required } from '@bx/config';
import { BxError } from '@bx/contract';
import { asOwner, reseal } from '@bx/operations';
import { Keyring } from '@bx/runtime';
import { print } from '../terminal.js';
import { checkSchemaAt } from './schema.js';

export async function resealDatabase(): Promise<void> {
  const env = readEnvironment(process.env);
  const url = required(env, 'DATABASE_URL');
  const keyring = new Keyring(required(env, 'BX_SECRET_KEY'), env.BX_OTHER_SECRET_KEYS);
  await checkSchemaAt(url);

  let left = 0;
  await asOwner(url, async (sql) => {
    for await (const { name, resealed, unreadable } of reseal(sql, keyring)) {
      print(`${name}: ${resealed} sealed again${unreadable ? `, ${unreadable} unreadable` : ''}`);
      left += unreadable;
    }
  });
  if (left > 0) {
    const message = `${left} values are damaged, or were sealed with a key that is not in BX_OTHER_SECRET_KEYS. They were left as they are.`;
    throw new BxError('wrong_key', message);
  }
  print('Everything is sealed with BX_SECRET_KEY.');
}
