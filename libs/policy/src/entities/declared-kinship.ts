import type { RowRule } from '@bx/config';
import { connectorOf, type Operation } from '../operation.js';
import { isBareId } from '../rows/kinds/vocabulary.js';
import type { EntityIndex } from './entity-index.js';

/** Each `Kinship` that a declaration can show. */
type DeclaredKinship = 'same' | 'dependent' | 'part' | 'summary' | 'unclear' | 'other';

/** The declared kinds that one rule is about. Within their connectors, nothing is guessed from names. */
export class RuledEntities {
  private readonly types = new Map<string, string[]>();

  /** `named` are the operations that the rule names, and `needs` the fields that it reads. */
  constructor(
    private readonly rule: RowRule,
    named: Operation[],
    needs: string[],
    index: EntityIndex,
  ) {
    const declared = named.filter(({ entity }) => entity);
    for (const [connector, own] of Map.groupBy(declared, ({ name }) => connectorOf(name))) {
      const parent = index.typeOf(connector, rule.via?.operation) ?? '';
      // A pattern such as `*orders*` also names `get_orders_supplier`, and is not about suppliers.
      const fitting = own.filter(({ entity }) => {
        const hasNeeds = index.hasFields(connector, entity?.type, needs);
        if (!rule.via) return hasNeeds;
        const isChild = entity?.parents.includes(parent) || (hasNeeds && !entity?.owners.length);
        return entity?.does !== 'routine' && entity?.type !== parent && isChild;
      });
      const about = fitting.length > 0 || rule.via ? fitting : own;
      this.types.set(
        connector,
        about.flatMap(({ entity }) => entity?.type ?? entity?.owners.slice(-1) ?? []),
      );
    }
  }

  /** Nothing unless both the operation and the rule are of a connector that declares its kinds. */
  kinshipOf({ name, effect, entity }: Operation): DeclaredKinship | undefined {
    const types = this.types.get(connectorOf(name));
    if (!entity || !types) return undefined;
    const isRuled = (type = ''): boolean => types.includes(type);
    if (entity.owners.some(isRuled)) return 'part';
    if (isRuled(entity.type)) {
      if (entity.does === 'count') return 'summary';
      // As a field, `id` is a row's own, and not its parent's.
      const { via } = this.rule;
      return effect === 'read' && !(via && isBareId(via.field)) ? 'same' : 'dependent';
    }
    if (entity.parents.some(isRuled)) return 'part';
    return entity.does === 'routine' && types.length > 0 ? 'unclear' : 'other';
  }

  /** The rule's kinds that an operation's records belong to. Nothing if they are of one themselves. */
  wholesOf({ name, entity }: Operation): string[] | undefined {
    const types = this.types.get(connectorOf(name));
    if (!entity || !types || types.includes(entity.type ?? '')) return undefined;
    return [...entity.owners, ...entity.parents].filter((type) => types.includes(type));
  }
}
