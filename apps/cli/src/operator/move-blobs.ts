import { loadConfig, readEnvironment, required } from '@bx/config';
import { BxError } from '@bx/contract';
import { Blobs, openS3Store } from '@bx/journal';
import { asOwner, moveBlobs } from '@bx/operations';
import { Keyring } from '@bx/runtime';
import { print } from '../terminal.js';
import { checkSchemaAt } from './schema.js';

export async function moveBlobsToStore(options: { config?: string }): Promise<void> {
  const env = readEnvironment(process.env);
  const file = options.config ?? env.BX_CONFIG;
  const { s3 } = loadConfig(file, process.env, ['worker']).blobs;
  if (!s3) throw new BxError('invalid_config', `${file} has no blobs.s3 to move them to.`);
  const url = required(env, 'DATABASE_URL');
  const keyring = new Keyring(required(env, 'BX_SECRET_KEY'), env.BX_OTHER_SECRET_KEYS);
  await checkSchemaAt(url);

  const blobs = new Blobs(keyring, await openS3Store(s3));
  await asOwner(url, async (sql) => {
    for await (const { table, moved } of moveBlobs(sql, keyring, blobs))
      print(`${table}: ${moved} moved`);
  });
  print(`Every blob is in the bucket ${s3.bucket}.`);
}
