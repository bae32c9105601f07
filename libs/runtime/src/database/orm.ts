import pg from 'pg';
import {
  DataSource,
  DefaultNamingStrategy,
  getMetadataArgsStorage,
  type ObjectType,
  type Repository,
} from 'typeorm';

export type Send = (text: string, values?: unknown[]) => Promise<pg.QueryResult>;

class SnakeCase extends DefaultNamingStrategy {
  override columnName(property: string): string {
    return property.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  }
}

/** TypeORM with no connection of its own. It writes statements and reads rows, and `Database` sends them. */
export class Orm extends DataSource {
  /** It knows the entities that have been imported by now. */
  static async load(): Promise<Orm> {
    const orm = new Orm({
      type: 'postgres',
      driver: pg,
      entities: getMetadataArgsStorage().tables.map(({ target }) => target),
      entitySkipConstructor: true,
      namingStrategy: new SnakeCase(),
      // A condition that is left out by mistake must not match every row.
      invalidWhereValuesBehavior: { null: 'throw', undefined: 'throw' },
    });
    await orm.buildMetadatas();
    return orm;
  }

  repositoryOn<Row extends object>(send: Send, entity: ObjectType<Row>): Repository<Row> {
    // TypeORM's own runner would wrap a failure in an error that quotes the statement's values.
    const query = async (text: string, values?: unknown[], isStructured = false) => {
      const { rows, rowCount } = await send(text, values);
      return isStructured ? { raw: rows, records: rows, affected: rowCount } : rows;
    };
    return Object.assign(this.createQueryRunner(), { query }).manager.getRepository(entity);
  }
}
