import type { RowRule } from '@bx/config';
import { isJsonObject, type Json, type JsonObject } from '@bx/contract';
import type { Entity } from '@bx/plugin';
import type { RoleUnder } from '../joint-role.js';
import { connectorOf, type Operation } from '../operation.js';
import type { Coverage } from '../rows/coverage.js';
import type { RecordTest } from '../rows/row-rule.js';
import type { EntityIndex } from './entity-index.js';

type Role = RoleUnder<Judge>;

/** What a caller's row rules make of an operation. */
export interface Judge {
  partsOf(role: Role): { role: Role; rows: Judge }[];
  coverageOf(role: Role, operation: Operation): Coverage;
  testFor(role: Role, rule: RowRule, operation: Operation): RecordTest;
}

/** What one role sees at the end of a relation. */
export interface Sight {
  role: string;
  tests: RecordTest[];
  /** Only from a record that the same role admits. */
  needsParent: boolean;
}

/** The far end of a relation. */
export interface Target {
  /** The reads that show such records. Empty if config hides them all. */
  reads: Operation[];
  entity?: Entity;
  sights: Sight[];
}

/** Holds the records at the end of a relation to the rules of the reads that show their kind. */
export class RelatedRecords {
  private readonly connector: string;
  private readonly targets = new Map<string, Target>();

  constructor(
    private readonly operation: Operation,
    private readonly index: EntityIndex,
    private readonly judge: Judge,
    private readonly rolesFor: (read: Operation) => Role[],
  ) {
    this.connector = connectorOf(operation.name);
  }

  targetOf(source: Entity, name: string): Target | undefined {
    const relation = Object.hasOwn(source.relations, name) ? source.relations[name] : undefined;
    if (!relation) return undefined;
    const key = `${source.type} ${name}`;
    let target = this.targets.get(key);
    if (!target) {
      // Only a kind that is found nowhere else goes by its read under this very relation.
      const isItsRead = ({ entity }: Operation): boolean =>
        relation.isContained
          ? entity?.under === name && entity.owners.at(-1) === source.type
          : !entity?.under;
      const reads = this.index.readsOf(this.connector, relation.type).filter(isItsRead);
      const sights = reads.flatMap((read) =>
        this.rolesFor(read).flatMap((role) => this.sightOf(role, read, source, relation.isPart)),
      );
      target = { reads, entity: reads[0]?.entity, sights };
      this.targets.set(key, target);
    }
    return target;
  }

  /** A record less the related ones that no role admits. `roles` are those that admit it. */
  prune(record: Json, roles: string[], entity = this.operation.entity): Json {
    if (Array.isArray(record)) return record.map((one) => this.prune(one, roles, entity));
    if (!entity || !isJsonObject(record)) return record;
    let kept = record;
    for (const name in entity.relations) {
      const value = record[name];
      const target = value ? this.targetOf(entity, name) : undefined;
      if (!value || !target) continue;
      const left = [value].flat().flatMap((one) => {
        const admitting = target.sights
          .filter(({ role, needsParent }) => !needsParent || roles.includes(role))
          .filter(({ tests }) => tests.map((test) => test.admits(one)).every(Boolean))
          .map(({ role }) => role);
        return admitting.length > 0 ? [this.prune(one, admitting, target.entity)] : [];
      });
      kept = { ...kept, [name]: Array.isArray(value) ? left : (left[0] ?? null) };
    }
    return kept;
  }

  /** The same for a write's reply, which is judged too: an action may answer with any records. */
  pruneReply(reply: Json, roles: string[]): Json {
    const { type, parents = [], owners = [], does } = this.operation.entity ?? {};
    const reads = this.index.readsOf(this.connector, type);
    const read = reads.find(({ entity }) => !entity?.under) ?? reads[0];
    const isOwn = does === 'records' || owners.some((owner) => parents.includes(owner));
    const admits = (role: Role, record: JsonObject, shown: Operation): boolean => {
      const { own, denial } = this.judge.coverageOf(role, shown);
      const tests = own.map((rule) => this.judge.testFor(role, rule, shown));
      return (
        (isOwn || !denial) && tests.every((test) => !test.recognises(record) || test.admits(record))
      );
    };
    const left = [reply]
      .flat()
      .filter(
        (one) =>
          !read ||
          !isJsonObject(one) ||
          this.rolesFor(read).some((role) => admits(role, one, read)),
      );
    return this.prune(Array.isArray(reply) ? left : (left[0] ?? null), roles);
  }

  private sightOf(role: Role, read: Operation, source: Entity, isPart: boolean): Sight[] {
    const parts = this.judge.partsOf(role);
    const sights = parts.flatMap((part) => this.sightOfOne(part, read, source, isPart));
    if (sights.length < parts.length) return [];
    const tests = sights.flatMap((one) => one.tests);
    return [{ role: role.name, tests, needsParent: sights.some((one) => one.needsParent) }];
  }

  /** The items of an admitted order need no rule of their own, as they do when they are listed. */
  private sightOfOne(
    { role, rows: judge }: { role: Role; rows: Judge },
    read: Operation,
    source: Entity,
    isPart: boolean,
  ): Sight[] {
    const { connector, index } = this;
    const { own, denial, wholes } = judge.coverageOf(role, read);
    const above = [source.type, ...source.parents];
    const isJudgedAbove = (rule: RowRule): boolean =>
      above.some((type) =>
        index
          .readsOf(connector, type)
          .some((one) => judge.coverageOf(role, one).own.includes(rule)),
      );
    // A pattern such as `*order*` also names the items, which lack the order's region.
    const isOfParent = ({ rule, needs }: RecordTest): boolean =>
      rule.via
        ? index.typeOf(connector, rule.via.operation) === source.type
        : !index.hasFields(connector, read.entity?.type, needs) &&
          above.some((type) => index.hasFields(connector, type, needs)) &&
          isJudgedAbove(rule);

    const all = own.map((rule) => judge.testFor(role, rule, read));
    const tests = isPart ? all.filter((test) => !isOfParent(test)) : all;
    const isCovered = !denial || (isPart && !!wholes?.every((type) => above.includes(type)));
    const needsParent = !!denial || tests.length < all.length;
    // Otherwise none would pass, and that would look like an answer.
    const canJudge = tests.every(
      ({ rule, needs }) => rule.via || index.hasFields(connector, read.entity?.type, needs),
    );
    return isCovered && canJudge ? [{ role: role.name, tests, needsParent }] : [];
  }
}
