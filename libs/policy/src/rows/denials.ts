import type { RowRule } from '@bx/config';
import { connectorOf, declaredFields, type Operation } from '../operation.js';
import type { RecordKind } from './kinds/record-kind.js';
import { subjectOf } from './kinds/subject.js';
import { CREATING, isBareId } from './kinds/vocabulary.js';
import { argumentUnder } from './parents/parent-link.js';
import { ruleText } from './row-rule.js';

/** The ways to concern a rule's records that the rule cannot filter, the surest first. */
export const UNJUDGED = ['part', 'dependent', 'summary', 'unclear'] as const;
export type Unjudged = (typeof UNJUDGED)[number];

/** Says why one role's row rules refuse an operation, and what the config needs to allow it. */
export class Denials {
  constructor(
    private readonly role: string,
    private readonly operation: Operation,
  ) {}

  ofKin(reason: Unjudged, rule: RowRule, kind: RecordKind): string {
    const { name, effect } = this.operation;
    const records = this.recordsOf(rule);
    const dependent = `${name} ${effect === 'write' ? 'acts on' : 'reveals'} ${records}, and no rule scopes it by them.`;
    const why = {
      dependent,
      part: dependent,
      summary: `${name} gives figures over ${records}, and they cannot be filtered afterwards.`,
      unclear: `bx cannot tell whether ${name} reaches ${records}.`,
    };
    return `${why[reason]} ${this.adviceOn(rule, kind)}`;
  }

  adviceOn(rule: RowRule, kind: RecordKind, field?: string): string {
    const excuse = `To allow it unfiltered, add \`unrelated: [${this.operation.name}]\` to the existing rule.`;
    return `${this.remedy(rule, kind, field)} ${excuse}`;
  }

  /** For what only a call's arguments or its reply show. */
  ofFinding(rule: RowRule, kind: RecordKind, field?: string): string {
    const through = field === undefined ? '' : ` through ${field}`;
    const why = `${this.operation.name} reaches ${this.recordsOf(rule)}${through}, and no rule scopes it.`;
    return `${why} ${this.adviceOn(rule, kind, field)}`;
  }

  ofBlindWrite(rule: RowRule, kind: RecordKind): string {
    const why = `Your row scope (${ruleText(rule)}) cannot be checked for ${this.operation.name}: no read is known to show its record.`;
    return `${why} ${this.remedy(rule, kind)} Or give the operation a \`record\`.`;
  }

  ofRecord(denial: string): string {
    const { name, record } = this.operation;
    return `${name} changes what ${record} shows, and is scoped as that is. ${denial}`;
  }

  ofLink(rule: RowRule, problem: string): string {
    const { name } = this.operation;
    return `The role ${this.role} scopes ${name} via ${rule.via?.field}, but ${problem}.`;
  }

  private recordsOf(rule: RowRule): string {
    return `records under your row rule for ${rule.operations[0]} (${ruleText(rule)})`;
  }

  private remedy(rule: RowRule, kind: RecordKind, found?: string): string {
    const { name } = this.operation;
    const place = `roles.${this.role}.rows`;
    const field = found ?? this.idFieldFor(kind);
    if (!found && !rule.via && this.isCreating(kind)) {
      return `If it only makes new records, add \`creates: [${name}]\` to that rule in ${place}.`;
    }
    const parent = kind.getter?.name ?? rule.via?.operation ?? '<the read of one record>';
    const own = kind.getter ? undefined : rule.via?.field;
    const key = own ?? field ?? `${kind.noun ?? 'parent'}_id`;
    const via = `\`{ operations: [${name}], via: { field: ${key}, operation: ${parent} } }\``;
    if (field || this.operation.effect === 'write') return `Add ${via} to ${place}.`;
    return `If each of its rows has the fields that the rule reads, add it to the rule's \`operations\` in ${place}; if each has ${key}, add ${via} there.`;
  }

  private isCreating(kind: RecordKind): boolean {
    const { name, effect, path } = this.operation;
    const { words, targets } = subjectOf(this.operation);
    const isCollection = !!path && kind.hasHead(kind.wordsOf(path).at(-1) ?? '');
    const makesOne =
      words.some((word) => CREATING.has(word)) &&
      targets.some((target) => kind.isCalled(connectorOf(name), target));
    return effect === 'write' && !path?.includes('{') && (isCollection || makesOne);
  }

  private idFieldFor(kind: RecordKind): string | undefined {
    const { name, effect, parameters = [] } = this.operation;
    const taken = parameters.map((parameter) => parameter.name);
    const returned = effect === 'read' ? declaredFields(this.operation) : [];
    const isTheirId = (field: string): boolean => kind.heldBy(connectorOf(name), field) === 'id';
    const isOfTheKind = subjectOf(this.operation).targets.some((target) =>
      kind.isCalled(connectorOf(name), target),
    );
    return (
      taken.find(isTheirId) ??
      (kind.getter && argumentUnder(kind.getter, this.operation)) ??
      returned.find(isTheirId) ??
      taken.find(isBareId) ??
      (isOfTheKind ? returned.find(isBareId) : undefined)
    );
  }
}
