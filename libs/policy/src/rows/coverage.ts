import type { RoleConfig, RowRule } from '@bx/config';
import { connectorOf, type Operation } from '../operation.js';
import { matchesAny } from '../patterns.js';
import { patternNames, withTableReads } from '../tables/table-reads.js';
import { Denials, UNJUDGED } from './denials.js';
import { Evidence, type Kinship } from './kinds/kinship.js';
import { KnownKinds } from './kinds/known-kinds.js';
import { RecordKind } from './kinds/record-kind.js';
import { kindRuledBy, type RuledKind } from './kinds/ruled-kind.js';
import { isBareId } from './kinds/vocabulary.js';
import { ParentLink } from './parents/parent-link.js';
import { isViaRule, type ViaRule } from './row-rule.js';

/** What one role's row rules make of one operation. */
export interface Coverage {
  /** The rules that each of its own records must pass. */
  own: RowRule[];
  /** If no rule names it, and it only seems to have their records: how the config can say more. */
  advice?: string;
  watches: Watch[];
  /** Why the role may not use it, and what to add to the config. */
  denial?: string;
  /** If its only fault is that its records belong to ruled ones of declared kinds: those kinds. */
  wholes?: string[];
}

/** What to look for in the arguments and the replies, on one rule's behalf. */
export interface Watch {
  rule: RowRule;
  kind: RecordKind;
  /** Which objects count as its records for having the fields that it reads. */
  byFields: 'none' | 'nested' | 'all';
  /** An object under a name such as `orders` counts too. */
  byName: boolean;
  /** An argument called `id` may be the id of such a record. */
  byBareId?: boolean;
  /** Nothing scopes the operation, so it is refused if it turns out to hold such records' ids. */
  refusal?: (field?: string) => string;
}

interface Relation extends RuledKind {
  rule: RowRule;
  kinship: Kinship | 'named' | 'unrelated';
}

const cache = new WeakMap<Operation[], WeakMap<RowRule[], RoleCoverage>>();

/** Spreads a role's row rules over a catalog: to the operations that they name, and to their kin. */
export class RoleCoverage {
  private readonly known: KnownKinds;
  private readonly byName: Map<string, Operation>;
  private readonly ruled: Map<RowRule, RuledKind>;
  private readonly parentKinds = new Map<RowRule, RecordKind>();
  private readonly coverages = new Map<string, Coverage>();

  private constructor(
    private readonly role: string,
    rules: RowRule[],
    catalog: Operation[],
  ) {
    this.known = KnownKinds.of(catalog);
    this.byName = new Map(catalog.map((operation) => [operation.name, operation]));
    this.ruled = new Map(rules.map((rule) => [rule, kindRuledBy(rule, catalog)]));
  }

  static of({ name, rows }: RoleConfig & { name: string }, catalog: Operation[]): RoleCoverage {
    const byRules = cache.get(catalog) ?? new WeakMap<RowRule[], RoleCoverage>();
    const coverage = byRules.get(rows) ?? new RoleCoverage(name, rows, withTableReads(catalog));
    cache.set(catalog, byRules.set(rows, coverage));
    return coverage;
  }

  /** Goes by the catalog's own entry, and not by one to which replies have added fields. */
  over(operation: Operation): Coverage {
    const listed = operation.queriedBy ? operation : this.byName.get(operation.name);
    if (!listed) return this.work(operation);
    // A named query may be called as a table is.
    const key = `${listed.name} ${listed.queriedBy}`;
    let coverage = this.coverages.get(key);
    if (!coverage) this.coverages.set(key, (coverage = this.work(listed)));
    return coverage;
  }

  linkOf(rule: ViaRule, operation: Operation): ParentLink {
    const child = this.byName.get(operation.name) ?? operation;
    const parent = this.byName.get(rule.via.operation);
    const kind =
      this.parentKinds.get(rule) ?? new RecordKind(parent ? [parent] : [], this.known, []);
    this.parentKinds.set(rule, kind);
    return new ParentLink(rule, child, parent, kind);
  }

  private work(operation: Operation): Coverage {
    // Advice then names the rule for the operation's own connector.
    const isFar = ({ isInConnector }: RuledKind): number =>
      Number(!isInConnector(connectorOf(operation.name)));
    const relations = [...this.ruled]
      .filter(([, ruled]) => !this.isOutranked(ruled, operation))
      .map(([rule, ruled]): Relation => ({
        ...ruled,
        rule,
        kinship: this.kinshipOf(operation, rule, ruled),
      }))
      .sort((one, other) => isFar(one) - isFar(other));
    const denials = new Denials(this.role, operation);
    const named = this.withoutRedundant(
      operation,
      relations.filter(({ kinship }) => kinship === 'named').map(({ rule }) => rule),
    );
    const inherited = this.inheritedBy(operation, relations);
    const inferred = [...inherited.own, ...this.closest(operation, relations)];
    const own = named.length > 0 ? named : inferred;

    const obstacle = this.obstacleTo(operation, own, denials);
    const unmet = own.length > 0 ? unmetBy(own, relations) : relations;
    const ofRecord =
      own.length > 0 ? undefined : inherited.denial && denials.ofRecord(inherited.denial);
    const denial = obstacle ?? this.firstUnjudged(unmet, denials) ?? ofRecord;
    const guessed = relations.find(({ rule }) => named.length === 0 && own.includes(rule));
    const advice = guessed && denials.adviceOn(guessed.rule, guessed.kind);
    const watches = relations
      .filter(({ entities }) => !entities.kinshipOf(operation))
      .map((one) => this.watchOf(operation, one, own, denials))
      .filter(({ byFields, byName, refusal }) => byFields !== 'none' || byName || refusal);
    const wholes = obstacle ? undefined : wholesAmong(unmet, operation);
    return { own, advice, watches, denial, wholes };
  }

  /** Another system's rule for its orders gives way to one that knows this system's for certain. */
  private isOutranked({ entities, kind }: RuledKind, operation: Operation): boolean {
    const rivals = [...this.ruled.values()].filter((one) => one.entities.kinshipOf(operation));
    return !entities.kinshipOf(operation) && rivals.some((one) => one.kind.noun === kind.noun);
  }

  private kinshipOf(operation: Operation, rule: RowRule, ruled: RuledKind): Relation['kinship'] {
    const { name, record } = operation;
    // What is unrelated to orders is unrelated to their lines.
    const excusing = rule.via ? [...this.ruled.keys()] : [rule];
    const isExcused = (one: RowRule): boolean => matchesAny(one.unrelated ?? [], name);
    if (rule.via?.operation === name) return 'unrelated';
    if (isExcused(rule) && !namesExactly(rule, name)) return 'unrelated';
    const patterns = [...rule.operations, ...rule.creates];
    if (patterns.some((pattern) => patternNames(pattern, rule, operation))) return 'named';
    if (record && rule.via?.operation !== record && matchesAny(rule.operations, record)) {
      return 'named';
    }
    if (excusing.some(isExcused)) return 'unrelated';

    const declared = ruled.entities.kinshipOf(operation);
    if (declared) return declared;
    const { kinship } = new Evidence(operation, ruled, this.known);
    if (!rule.via) return kinship;
    if (!ruled.kind.noun || !['same', 'part', 'dependent', 'summary'].includes(kinship))
      return 'other';
    return kinship === 'same' && isBareId(rule.via.field) ? 'dependent' : kinship;
  }

  /** Where `erp.*` has a `where` and one operation a `via`, the `where` is checked on the parent. */
  private withoutRedundant(operation: Operation, named: RowRule[]): RowRule[] {
    const { name, effect } = operation;
    const parents = named.flatMap(({ via }) => via?.operation ?? []);
    return named.filter((rule) => {
      const isOnParent = parents.some((parent) => matchesAny(rule.operations, parent));
      if (rule.via || !isOnParent || matchesAny(rule.creates, name)) return true;
      return effect === 'read'
        ? namesExactly(rule, name)
        : this.ofRecord(operation)?.own.includes(rule);
    });
  }

  private ofRecord({ record = '' }: Operation): Coverage | undefined {
    const read = this.byName.get(record);
    return read && this.over(read);
  }

  /** A write is scoped as the read that shows its record is. */
  private inheritedBy(write: Operation, relations: Relation[]): Pick<Coverage, 'own' | 'denial'> {
    const { own = [], denial } = this.ofRecord(write) ?? {};
    const excusing = relations.filter(({ kinship }) => kinship === 'unrelated');
    return {
      own: own.filter((rule) => !excusing.some((one) => one.rule === rule)),
      denial: excusing.length > 0 ? undefined : denial,
    };
  }

  /** Two connectors may each have a rule for their orders, with its own name for the region. */
  private closest({ name }: Operation, relations: Relation[]): RowRule[] {
    const same = relations.filter(({ kinship }) => kinship === 'same');
    const distance = ({ rule, namesARead, isInConnector }: Relation): number =>
      (rule.via ? 4 : 0) + (namesARead ? 0 : 2) + (isInConnector(connectorOf(name)) ? 0 : 1);
    const least = Math.min(...same.map(distance));
    return same.filter((one) => distance(one) === least).map(({ rule }) => rule);
  }

  private firstUnjudged(relations: Relation[], denials: Denials): string | undefined {
    for (const reason of UNJUDGED) {
      const found = relations.find(({ kinship }) => kinship === reason);
      if (found) return denials.ofKin(reason, found.rule, found.kind);
    }
    return undefined;
  }

  private obstacleTo(operation: Operation, own: RowRule[], denials: Denials): string | undefined {
    for (const rule of own) {
      const readsParents = isViaRule(rule) && !operation.queriedBy;
      const problem = readsParents ? this.linkOf(rule, operation).problem : undefined;
      if (problem) return denials.ofLink(rule, problem);
      const isBlind = operation.effect === 'write' && !operation.record && !rule.via;
      const kind = this.ruled.get(rule)?.kind;
      if (isBlind && kind && !matchesAny(rule.creates, operation.name)) {
        return denials.ofBlindWrite(rule, kind);
      }
    }
    return undefined;
  }

  private watchOf(
    { name, effect, record }: Operation,
    { rule, kind, kinship, namesARead, isInConnector }: Relation,
    own: RowRule[],
    denials: Denials,
  ): Watch {
    const isUnscoped = own.length === 0 && kinship !== 'unrelated' && !(rule.via && !kind.noun);
    const refusal = isUnscoped
      ? (field?: string) => denials.ofFinding(rule, kind, field)
      : undefined;
    if (own.includes(rule)) return { rule, kind, byFields: 'nested', byName: false };
    if (rule.via) return { rule, kind, byFields: 'none', byName: false, refusal };

    const isVia = own.some(isViaRule);
    // `move_order(id=1, region="US")` must not take an admitted parent out of the scope.
    const mayMoveParent = isVia && effect === 'write' && !record && kinship !== 'unrelated';
    const mayBeTheirs =
      (isUnscoped && ['watched', 'unplaced'].includes(kinship)) ||
      (kinship === 'same' && namesARead);
    const isNear = isInConnector(connectorOf(name));
    const byFields = mayBeTheirs || mayMoveParent ? 'all' : isNear ? 'nested' : 'none';
    const byName = !isVia && kinship !== 'unrelated';
    return { rule, kind, byFields, byName, refusal, byBareId: kinship === 'unplaced' };
  }
}

/**
 * A rule on the lines' `sku` does not stand in for the one on their order's region. A `via` does,
 * and so does a condition on the same attribute of the user.
 */
function unmetBy(own: RowRule[], relations: Relation[]): Relation[] {
  const applied = relations.filter(({ rule }) => own.includes(rule));
  const isMet = ({ rule, attributes }: Relation): boolean =>
    applied.some(
      (one) =>
        one.rule.via || one.rule.where === rule.where || !one.attributes.isDisjointFrom(attributes),
    );
  return relations.filter(
    (one) => ['part', 'summary'].includes(one.kinship) && one.namesARead && !isMet(one),
  );
}

function wholesAmong(unmet: Relation[], operation: Operation): string[] | undefined {
  const wholes = unmet
    .filter(({ kinship }) => UNJUDGED.some((reason) => reason === kinship))
    .map(({ entities }) => entities.wholesOf(operation));
  return wholes.every((types) => !!types) ? wholes.flat() : undefined;
}

function namesExactly({ operations, creates }: RowRule, name: string): boolean {
  return operations.includes(name) || creates.includes(name);
}
