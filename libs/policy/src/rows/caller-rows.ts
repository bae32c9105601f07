import type { RoleConfig, RowRule } from '@bx/config';
import type { JsonObject } from '@bx/contract';
import { connectorOf, type Operation } from '../operation.js';
import { type Coverage, RoleCoverage } from './coverage.js';
import type { Grant } from './grant.js';
import { Lookout } from './lookout.js';
import { ParentRecords } from './parents/parent-records.js';
import { type Parents, ParentTest } from './parents/parent-test.js';
import { isViaRule, isWhereRule, type ViaRule, type WhereRule } from './row-rule.js';
import { RowScope } from './row-scope.js';
import { RowTest } from './row-test.js';

type Role = RoleConfig & { name: string };

/** Rules that lead back to each other would otherwise never end. */
const MAX_ANCESTORS = 4;
const UNRULED: Coverage = { own: [], watches: [] };

/** Puts the row rules of a caller's roles to work on their calls. */
export class CallerRows {
  readonly parents = new ParentRecords();
  private readonly tests = new Map<RowRule, RowTest>();

  constructor(
    readonly user: JsonObject,
    private readonly catalog: Operation[],
    private readonly rolesFor: (operation: Operation) => Role[],
  ) {}

  coverageOf(role: Role, operation: Operation): Coverage {
    // The rules for a query apply beneath it, to its tables.
    if (role.rows.length === 0 || operation.offers) return UNRULED;
    return RoleCoverage.of(role, this.catalog).over(operation);
  }

  scopeOf(roles: Role[], operation: Operation, args: JsonObject, depth = 0): RowScope {
    const grants = roles.map((role) => this.grantOf(role, operation, args, depth));
    return new RowScope(operation, args, grants);
  }

  /** For an operation that none of the roles scopes: what any of them hides stays hidden. */
  scopeOfAll(roles: Role[], operation: Operation, args: JsonObject): RowScope {
    const lookouts = roles.flatMap((role) => this.grantOf(role, operation, args, 0).lookouts);
    const grant = { conditions: [], parents: [], lookouts };
    return new RowScope(operation, args, [grant]);
  }

  /** Changes whenever the rule might admit other rows. */
  fingerprintOf(rule: RowRule): string {
    return isWhereRule(rule) ? this.testOf(rule).fingerprint : JSON.stringify(rule);
  }

  private grantOf(role: Role, operation: Operation, args: JsonObject, depth: number): Grant {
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
    return { conditions, parents, advice, lookouts, denial };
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
