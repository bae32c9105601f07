import type { RowRule } from '@bx/config';
import type { JsonObject } from '@bx/contract';
import { EntityIndex } from '../entities/entity-index.js';
import { RelatedRecords } from '../entities/related-records.js';
import type { HeldRole, RoleUnder } from '../joint-role.js';
import { connectorOf, type Operation } from '../operation.js';
import { type Coverage, RoleCoverage } from './coverage.js';
import type { Grant } from './grant.js';
import { Lookout } from './lookout.js';
import { ParentRecords } from './parents/parent-records.js';
import { type Parents, ParentTest } from './parents/parent-test.js';
import {
  isViaRule,
  isWhereRule,
  type RecordTest,
  type ViaRule,
  type WhereRule,
} from './row-rule.js';
import { RowScope } from './row-scope.js';
import { RowTest } from './row-test.js';

export type Role = RoleUnder<CallerRows>;

/** Rules that lead back to each other would otherwise never end. */
const MAX_ANCESTORS = 4;
const UNRULED: Coverage = { own: [], watches: [] };

/** Puts the row rules of a caller's roles to work on their calls. */
export class CallerRows {
  private readonly tests = new Map<RowRule, RowTest>();

  constructor(
    readonly user: JsonObject,
    private readonly catalog: Operation[],
    private readonly rolesFor: (operation: Operation) => Role[],
    /** Of all the caller's roles. */
    private readonly rules: RowRule[],
    readonly parents = new ParentRecords(),
  ) {}

  /** The fields that the rules read. */
  get needs(): string[] {
    return this.rules.flatMap((rule) =>
      isWhereRule(rule) ? this.testOf(rule).needs : (rule.via?.field ?? []),
    );
  }

  partsOf(role: Role): HeldRole<CallerRows>[] {
    return role.parts ?? [{ role, rows: this }];
  }

  coverageOf(role: Role, operation: Operation): Coverage {
    if (role.parts) {
      const all = role.parts.map((part) => part.rows.coverageOf(part.role, operation));
      const [own, watches] = [all.flatMap((one) => one.own), all.flatMap((one) => one.watches)];
      return { own, watches, ...remarksOf(all) };
    }
    // The rules for a query apply beneath it, to its tables.
    if (role.rows.length === 0 || operation.offers) return UNRULED;
    return RoleCoverage.of(role, this.catalog).over(operation);
  }

  scopeOf(roles: Role[], operation: Operation, args: JsonObject, depth = 0): RowScope {
    const grants = roles.map((role) => this.grantOf(role, operation, args, depth));
    return new RowScope(operation, args, grants, this.ruledRelations(operation, roles));
  }

  /** For an operation that none of the roles scopes: what any of them hides stays hidden. */
  scopeOfAll(roles: Role[], operation: Operation, args: JsonObject): RowScope {
    const lookouts = roles.flatMap((role) => this.grantOf(role, operation, args, 0).lookouts);
    const grant = { conditions: [], parents: [], lookouts };
    const ruled = roles.filter(({ rows }) => rows.length > 0);
    return new RowScope(operation, args, [grant], this.ruledRelations(operation, ruled));
  }

  /** `roles` judge the related records that none of the caller's may read, as a reviewer's need not. */
  relatedTo(operation: Operation, roles: Role[]): RelatedRecords {
    return new RelatedRecords(operation, EntityIndex.of(this.catalog), this, (read) => {
      const reading = this.rolesFor(read);
      return reading.length > 0 ? reading : roles;
    });
  }

  testFor(role: Role, rule: RowRule, operation: Operation): RecordTest {
    return isViaRule(rule)
      ? this.parentTest(role, rule, operation, {}, 0)
      : this.testOf(rule as WhereRule);
  }

  /** Changes whenever the rule might admit other rows. */
  fingerprintOf(rule: RowRule): string {
    return isWhereRule(rule) ? this.testOf(rule).fingerprint : JSON.stringify(rule);
  }

  private ruledRelations(operation: Operation, roles: Role[]): RelatedRecords | undefined {
    return operation.entity && this.rules.length > 0 ? this.relatedTo(operation, roles) : undefined;
  }

  private grantOf(role: Role, operation: Operation, args: JsonObject, depth: number): Grant {
    if (role.parts) {
      const all = role.parts.map((part) => part.rows.grantOf(part.role, operation, args, depth));
      return {
        role: role.name,
        conditions: all.flatMap((one) => one.conditions),
        parents: all.flatMap((one) => one.parents),
        lookouts: all.flatMap((one) => one.lookouts),
        ...remarksOf(all),
      };
    }
    const { own, advice, watches, denial } = this.coverageOf(role, operation);
    const parentTest = (rule: ViaRule, given: JsonObject): ParentTest =>
      this.parentTest(role, rule, operation, given, depth);
    const parents = own.filter(isViaRule).map((rule) => parentTest(rule, args));
    const lookouts = watches.map((watch) => {
      const { rule } = watch;
      const test = isViaRule(rule)
        ? (parents.find((one) => one.rule === rule) ?? parentTest(rule, {}))
        : this.testOf(rule as WhereRule);
      return new Lookout(watch, test, connectorOf(operation.name));
    });
    const conditions = own.filter(isWhereRule).map((rule) => this.testOf(rule));
    return { role: role.name, conditions, parents, advice, lookouts, denial };
  }

  private parentTest(
    role: Role,
    rule: ViaRule,
    operation: Operation,
    args: JsonObject,
    depth: number,
  ): ParentTest {
    const link = RoleCoverage.of(role, this.catalog).linkOf(rule, operation);
    const { parent } = link;
    const admits: Parents['admits'] = ({ args: asked }, record) => {
      if (!parent || depth >= MAX_ANCESTORS) return { obstacle: 'its `via` rules lead nowhere' };
      // A role with no rule for the parent leaves that to the roles which may read it.
      const { own, denial } = this.coverageOf(role, parent);
      const roles = own.length > 0 || denial ? [role] : this.rolesFor(parent);
      return this.scopeOf(roles, parent, asked, depth + 1).admitsParent(record);
    };
    return new ParentTest(link, args, { records: this.parents, admits });
  }

  private testOf(rule: WhereRule): RowTest {
    let test = this.tests.get(rule);
    if (!test) this.tests.set(rule, (test = new RowTest(rule, this.user)));
    return test;
  }
}

type Remarks = Pick<Coverage, 'advice' | 'denial'>;

function remarksOf(parts: Remarks[]): Remarks {
  return {
    advice: parts.find(({ advice }) => advice)?.advice,
    denial: parts.find(({ denial }) => denial)?.denial,
  };
}
