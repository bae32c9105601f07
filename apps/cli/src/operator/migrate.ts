import { readEnvironment, required } from '@bx/config';
import { checkSchema, Database, migrate } from '@bx/store';
import { print } from '../terminal.js';

export async function migrateDatabase(): Promise<void> {
  const url = required(readEnvironment(process.env), 'DATABASE_URL');
  for (const name of await migrate(url)) print(`Applied ${name}`);

  const db = new Database(url);
  await checkSchema(db).finally(() => db.close());
  print('The database is up to date.');
}
