import { plainName } from '../field-names.js';
import { connectorOf, declaredFields, type Operation } from '../operation.js';

const indexes = new WeakMap<Operation[], EntityIndex>();

/** The kinds of record that a catalog's systems declare. A kind's name is its own only in its connector. */
export class EntityIndex {
  private readonly reads: Map<string, Operation[]>;
  private readonly byName: Map<string, Operation>;

  private constructor(catalog: Operation[]) {
    const reads = catalog.filter(
      ({ effect, entity }) => effect === 'read' && entity?.does === 'records',
    );
    this.reads = Map.groupBy(reads, ({ name, entity }) => `${connectorOf(name)} ${entity?.type}`);
    this.byName = new Map(reads.map((read) => [read.name, read]));
  }

  static of(catalog: Operation[]): EntityIndex {
    let index = indexes.get(catalog);
    if (!index) indexes.set(catalog, (index = new EntityIndex(catalog)));
    return index;
  }

  readsOf(connector: string, type = ''): Operation[] {
    return this.reads.get(`${connector} ${type}`) ?? [];
  }

  /** The kind that a read shows, if it is one of this connector's. */
  typeOf(connector: string, read = ''): string | undefined {
    return connectorOf(read) === connector ? this.byName.get(read)?.entity?.type : undefined;
  }

  hasFields(connector: string, type: string | undefined, fields: string[]): boolean {
    const [read] = this.readsOf(connector, type);
    const declared = new Set((read ? declaredFields(read) : []).map(plainName));
    return fields.every((field) => declared.has(plainName(field)));
  }
}
