import type { Repository as FullRepository } from 'typeorm';
import type { Orm, Send } from './orm.js';

/**
 * `save` and `remove` would begin transactions, which `Database` owns. `upsert` would also set the
 * key's columns, and so lock out whoever only refers to the row.
 */
const METHODS = [
  'find',
  'findBy',
  'findOne',
  'findOneBy',
  'existsBy',
  'insert',
  'update',
  'delete',
] as const;

export type Repository<Row extends object> = Pick<FullRepository<Row>, (typeof METHODS)[number]>;

let loaded: Orm | undefined;

/** TypeORM's engine is slow to load, so that waits for a process's first query through it. */
async function ormThatKnows(entity: new () => object): Promise<Orm> {
  if (!loaded?.hasMetadata(entity)) loaded = await (await import('./orm.js')).Orm.load();
  return loaded;
}

export function repositoryOf<Row extends object>(
  entity: new () => Row,
  send: Send,
): Repository<Row> {
  const methods = METHODS.map((name) => {
    const method = async (...args: unknown[]): Promise<unknown> => {
      const repository = (await ormThatKnows(entity)).repositoryOn(send, entity);
      return Reflect.apply(repository[name].bind(repository), undefined, args);
    };
    return [name, method];
  });
  return Object.fromEntries(methods) as Repository<Row>;
}
