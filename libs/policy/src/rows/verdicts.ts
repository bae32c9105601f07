import { BxError, isJsonObject, type Json } from '@bx/contract';
import { type Grant, hasOwnRules } from './grant.js';
import { type RecordTest, ruleText } from './row-rule.js';

/** Judges one call's records, and remembers enough to say why any was refused. */
export class Verdicts {
  /** A refusal that has its own words. */
  objection: string | undefined;
  private hasJudged = false;
  private hasFailed = false;

  constructor(
    private readonly operation: string,
    private readonly grants: Grant[],
  ) {}

  /** Why no record could be judged, if none could. */
  get obstacle(): string | undefined {
    const ofParent = this.grants.flatMap(({ parents }) => parents).find((one) => one.isInTrouble);
    const hasNone = this.hasFailed && !this.hasJudged;
    return (ofParent ?? (hasNone ? this.tests[0] : undefined))?.obstacle;
  }

  judge(row: Json, { conditions, parents, lookouts }: Grant): boolean {
    const claiming = isJsonObject(row) ? lookouts.filter((one) => one.claimsRow(row)) : [];
    const tests = [...conditions, ...parents, ...claiming.map(({ test }) => test)];
    return this.note(tests.map((test) => test.admits(row)));
  }

  note(verdicts: (boolean | undefined)[]): boolean {
    if (verdicts.includes(undefined)) this.hasFailed = true;
    else if (verdicts.length > 0) this.hasJudged = true;
    return verdicts.every(Boolean);
  }

  refusal(): BxError {
    const { objection, obstacle, rules, operation } = this;
    if (objection) return new BxError('denied', objection);
    if (obstacle) return this.unjudged(obstacle);
    return new BxError(
      'denied',
      `The record is outside your row scope (${rules}) for ${operation}.`,
    );
  }

  unjudged(obstacle: string): BxError {
    const advice = this.grants.find((grant) => grant.advice)?.advice;
    const why = `Your row scope (${this.rules}) could not be checked for ${this.operation}: ${obstacle}.`;
    return new BxError('denied', advice ? `${why} ${advice}` : why);
  }

  private get tests(): RecordTest[] {
    return this.grants.flatMap((grant): RecordTest[] =>
      hasOwnRules(grant)
        ? [...grant.conditions, ...grant.parents]
        : grant.lookouts.map(({ test }) => test),
    );
  }

  private get rules(): string {
    return [...new Set(this.tests.map(({ rule }) => ruleText(rule)))].join('; ');
  }
}
