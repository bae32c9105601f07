import { isJsonObject, type Json, type JsonObject, scalarText } from '@bx/contract';
import { plainName } from '../../field-names.js';
import { leavesOf } from '../../leaves.js';
import { isBareId } from '../kinds/vocabulary.js';
import type { RecordTest, ViaRule } from '../row-rule.js';
import type { ParentLink } from './parent-link.js';
import type { ParentRead, ParentRecords } from './parent-records.js';

/** One system may read `1,2` as two ids where it reads only the first elsewhere. */
const MAY_BE_SEVERAL = /[,;|*%\s]/;

export interface Parents {
  records: ParentRecords;
  admits: (read: ParentRead, record: Json) => boolean | { obstacle: string };
}

/** One `via` rule, for one call. A record is admitted if every parent that it names is. */
export class ParentTest implements RecordTest {
  readonly rule: ViaRule;
  readonly needs: string[];
  private readonly steps: string[];
  /** `id` as an argument is the parent's, but in a row it is the row's own. */
  private readonly isBare: boolean;
  private readonly argumentIds: Json[];
  private parentObstacle: string | undefined;
  private hasJudgedParent = false;
  private readonly plainNames = new Map<string, string>();
  private readonly verdicts = new Map<string, boolean>();

  constructor(
    private readonly link: ParentLink,
    private readonly args: JsonObject,
    private readonly parents: Parents,
  ) {
    this.rule = link.rule;
    const { field } = link.rule.via;
    this.needs = [field];
    this.steps = field.split('.').map(plainName);
    this.isBare = isBareId(field);
    this.argumentIds = this.idsAmongArguments((path) => this.isField(path));
  }

  get obstacle(): string {
    const { field, operation } = this.rule.via;
    if (this.isInTrouble) return `for ${operation}, ${this.parentObstacle}`;
    return `it needs ${field} as an argument, or in each record`;
  }

  /** Parents were read, and the rules for them could judge none. */
  get isInTrouble(): boolean {
    return !!this.parentObstacle && !this.hasJudgedParent;
  }

  /** True if the arguments alone say whose the whole reply is. */
  get isSettledByArguments(): boolean {
    return this.argumentIds.length > 0;
  }

  recognises(object: JsonObject): boolean {
    return !this.isBare && this.idsIn(object).length > 0;
  }

  admitsArguments(): boolean {
    const others = this.idsAmongArguments((path) => this.link.holdsId(path.at(-1) ?? ''));
    return this.admitsAll([...this.argumentIds, ...others], this.args);
  }

  admits(record: Json): boolean | undefined {
    const ids = this.isBare && this.isSettledByArguments ? [] : this.idsIn(record);
    if (ids.length === 0) return this.isSettledByArguments || undefined;
    return this.admitsAll(ids, { ...this.args, ...this.requiredFrom(record) });
  }

  /** Code could claim any parent for a record that exists, so there its word is not enough. */
  admitsWrite(before: Json[]): boolean | undefined {
    const isPlaced = !!this.link.pathArgument || (this.isBare && this.isSettledByArguments);
    if (before.length === 0) return (this.isSettledByArguments && !this.hasOrphan) || undefined;
    const verdicts = before.map((record) =>
      isPlaced || this.idsIn(record).length > 0 ? this.admits(record) : undefined,
    );
    return verdicts.includes(undefined) ? undefined : verdicts.every(Boolean);
  }

  /** A batch in which only some items name a parent. */
  private get hasOrphan(): boolean {
    if (this.link.pathArgument) return false;
    return Object.values(this.args).some((items) => {
      const named = Array.isArray(items) ? items.map((item) => this.idsIn(item).length > 0) : [];
      return named.includes(true) && named.includes(false);
    });
  }

  private idsAmongArguments(isWanted: (path: string[]) => boolean): Json[] {
    return leavesOf(this.args)
      .filter(({ leaf, path }) => leaf !== null && isWanted(path))
      .map(({ leaf }) => leaf);
  }

  private isField(path: string[]): boolean {
    const steps = (path[0] === 'body' && path.length > 1 ? path.slice(1) : path).map(plainName);
    const { pathArgument } = this.link;
    if (pathArgument && steps.join('.') === plainName(pathArgument)) return true;
    // Deep in a read's filter, it may stand under a `not`.
    const isAnywhere = !this.isBare && this.link.isWrite;
    return (isAnywhere ? steps.slice(-this.steps.length) : steps).join() === this.steps.join();
  }

  /** Under every spelling of the field, since there is no telling which the system goes by. */
  private idsIn(record: Json): Json[] {
    const within = (value: Json, step: string): Json[] =>
      Object.entries(isJsonObject(value) ? value : {}).flatMap(([name, item]) =>
        this.plain(name) === step ? item : [],
      );
    return this.steps.reduce(
      (values, step) => values.flatMap((one) => within(one, step)),
      [record],
    );
  }

  private plain(name: string): string {
    if (!this.plainNames.has(name)) this.plainNames.set(name, plainName(name));
    return this.plainNames.get(name) ?? '';
  }

  private requiredFrom(record: Json): JsonObject {
    const wanted = (this.link.parent?.parameters ?? []).filter(({ required }) => required);
    if (wanted.length < 2 || !isJsonObject(record)) return {};
    const names = wanted.map(({ name }) => this.plain(name));
    return Object.fromEntries(
      Object.entries(record).filter(([name]) => names.includes(this.plain(name))),
    );
  }

  /** Asks about all of them, so that one round of reads is enough. */
  private admitsAll(ids: Json[], beside: JsonObject): boolean {
    return ids.map((id) => this.admitsId(id, beside)).every(Boolean);
  }

  private admitsId(id: Json, beside: JsonObject): boolean {
    if (id === null || id === '' || isJsonObject(id) || Array.isArray(id)) return false;
    const key = JSON.stringify([id, beside]);
    const known = this.verdicts.get(key);
    if (known !== undefined) return known;

    const { records, admits } = this.parents;
    const { misses } = records;
    const read = this.link.readOf(id, beside);
    const record = records.recordOf(read) ?? null;
    const isFound = record !== null && isRecordOf(id, record);
    const verdict = isFound && admits(read, record);
    if (typeof verdict === 'object') this.parentObstacle = verdict.obstacle;
    else this.hasJudgedParent ||= isFound;
    if (records.misses === misses) this.verdicts.set(key, verdict === true);
    return verdict === true;
  }
}

function isRecordOf(id: Json, record: Json): boolean {
  if (typeof id !== 'string' || !MAY_BE_SEVERAL.test(id)) return true;
  return leavesOf(record).some(({ leaf }) => scalarText(leaf) === id);
}
