import type { RowRule } from '@bx/config';
import { RuledEntities } from '../../entities/declared-kinship.js';
import { EntityIndex } from '../../entities/entity-index.js';
import { connectorOf, type Operation } from '../../operation.js';
import { matchesAny, matchesPattern } from '../../patterns.js';
import { patternNames } from '../../tables/table-reads.js';
import { RowCondition } from '../row-condition.js';
import { isWhereRule } from '../row-rule.js';
import { KnownKinds, readsOneRecord } from './known-kinds.js';
import { RecordKind } from './record-kind.js';
import { headOf, subjectOf } from './subject.js';
import { PARTS } from './vocabulary.js';

/** The records that one rule is about. */
export interface RuledKind {
  kind: RecordKind;
  entities: RuledEntities;
  /** The fields that the rule reads. */
  needs: string[];
  /** The attributes of the user that it reads. */
  attributes: Set<string>;
  /** False for a rule that limits only writes. */
  namesARead: boolean;
  isInConnector: (connector: string) => boolean;
}

export function kindRuledBy(rule: RowRule, catalog: Operation[]): RuledKind {
  const named = namedBy(rule, catalog);
  const needs = isWhereRule(rule) ? [...RowCondition.of(rule).fields] : [rule.via?.field ?? ''];
  return {
    kind: new RecordKind(
      rule.via ? named.filter(showsChildren) : named,
      KnownKinds.of(catalog),
      catalog,
    ),
    entities: new RuledEntities(rule, named, needs, EntityIndex.of(catalog)),
    needs,
    attributes: isWhereRule(rule) ? RowCondition.of(rule).attributes : new Set(),
    namesARead: named.some(({ effect }) => effect === 'read'),
    isInConnector: (connector) =>
      rule.operations.some((pattern) => matchesPattern(connectorOf(pattern), connector)),
  };
}

/** While their connector is down, the rule's own words still say what its records are called. */
function namedBy(rule: RowRule, catalog: Operation[]): Operation[] {
  const { operations, unrelated = [] } = rule;
  return operations.flatMap((pattern) => {
    const found = catalog.filter((operation) => patternNames(pattern, rule, operation));
    if (found.length === 0) return { name: pattern.replaceAll('*', ''), effect: 'read' };
    return found.filter(({ name }) => !matchesAny(unrelated, name));
  });
}

/** A `via` on `/orders/{id}/supplier` hides no suppliers, but one on lines or `/shipments` hides those. */
function showsChildren(operation: Operation): boolean {
  if (operation.effect === 'write') return false;
  const { targets, owners } = subjectOf(operation);
  if (targets.every((target) => PARTS.has(headOf(target)))) return true;
  return operation.path ? owners.length === 0 : !readsOneRecord(operation);
}
