import { plainName, segmentsOf } from '../../field-names.js';
import {
  connectorOf,
  declaredFields,
  declaredPaths,
  type Operation,
  requiredNames,
} from '../../operation.js';
import type { KnownKinds } from './known-kinds.js';
import type { Holding, RecordKind } from './record-kind.js';
import type { RuledKind } from './ruled-kind.js';
import { headOf, type Subject, subjectOf } from './subject.js';
import {
  CHOICES,
  couldBeAnyId,
  FEEDS,
  isCommonField,
  FIGURES,
  GATEWAYS,
  isBareId,
  isFigureWord,
  namesSalesFigures,
  PARTS,
} from './vocabulary.js';

/** The share of its fields that a view of a record may add. A kind of its own gets no such leeway. */
const MAX_STRANGE_FIELDS = 0.25;

/** How an operation stands to the records of a rule that does not name it. */
export type Kinship =
  /** It returns them, so the rule can judge its rows. */
  | 'same'
  /** It acts on them, holds their ids, or returns them without the fields that the rule reads. */
  | 'dependent'
  /** Its name or its path puts it within one of them, as with `/orders/{id}/lines`. */
  | 'part'
  /** It returns figures that are worked out over them. */
  | 'summary'
  /** It does not say what it is about. */
  | 'unclear'
  /** It seems to be about something else, but only its replies can show that. */
  | 'watched'
  /** The same, for a write to which an `id` could be anything's. */
  | 'unplaced'
  /** It is about another kind of record. */
  | 'other';

/** The evidence that a catalog gives about one operation, weighed from the strongest down. */
export class Evidence {
  private readonly connector: string;
  private readonly kind: RecordKind;
  private readonly subject: Subject;
  private readonly fields: string[];
  private readonly isRead: boolean;

  constructor(
    private readonly operation: Operation,
    private readonly ruled: RuledKind,
    private readonly known: KnownKinds,
  ) {
    this.connector = connectorOf(operation.name);
    this.kind = ruled.kind;
    this.subject = subjectOf(operation, this.kind.wordsOf);
    this.fields = declaredFields(operation);
    this.isRead = operation.effect === 'read';
  }

  get kinship(): Kinship {
    if (this.kind.hasShape(this.fields, this.isOwnKind ? 0 : MAX_STRANGE_FIELDS))
      return this.judgeable;
    if (this.namesTheKind) return this.byName;
    if (this.holdsTheirIds) return this.isOwnKind || !this.hasNeeds ? 'dependent' : this.judgeable;
    if (!this.ruled.isInConnector(this.connector)) return this.fromAfar;
    if (this.isKnownKind) return this.mayHoldOthers ? 'watched' : 'other';
    if (this.isDescribedAsTheirs && this.fields.length === 0) return this.judgeable;
    if (this.hasOwnSchema) return 'other';
    if (this.isRead && this.hasNeeds) return 'same';
    if (this.fields.some((field) => this.holds(field) === 'figure')) return 'summary';
    if (this.isUnclear) return 'unclear';
    if (this.isRead && (this.isProjection || this.isDescribedAsTheirs)) return 'dependent';
    return this.isRead || this.isPlaced ? 'watched' : 'unplaced';
  }

  /** Another system has its own ids and its own searches, so there it takes more to be suspect. */
  private get fromAfar(): Kinship {
    if (this.isOwnKind) return 'other';
    if (this.isProjection && this.hasNeeds) return this.judgeable;
    return this.isRead && this.isNameless ? 'watched' : 'other';
  }

  private get byName(): Kinship {
    const { targets, owners, phrases } = this.subject;
    if (owners.some((owner) => this.kind.isCalled(this.connector, owner))) return 'part';
    if (this.isRead && this.isSummary) return this.hasNeeds ? 'same' : 'summary';
    if (targets.some((target) => this.kind.isCalled(this.connector, target, phrases.flat()))) {
      return this.judgeable;
    }
    const isChoices =
      targets.every((target) => CHOICES.has(headOf(target))) &&
      this.isRead &&
      requiredNames(this.operation).length === 0 &&
      !this.holdsTheirIds;
    return isChoices ? 'watched' : 'part';
  }

  /** Without a schema, only the reply shows whether the rule can judge it. */
  private get judgeable(): Kinship {
    const isData = !/^(File|str|int|float|bool)$/.test(this.operation.returns?.type ?? '');
    const mayHaveNeeds =
      this.hasNeeds || this.ruled.needs.length === 0 || declaredPaths(this.operation).length === 0;
    return this.isRead && isData && mayHaveNeeds ? 'same' : 'dependent';
  }

  private get namesTheKind(): boolean {
    const { phrases } = this.subject;
    const isForeignPart = (noun: string): boolean =>
      PARTS.has(noun) && !this.ruled.isInConnector(this.connector);
    return phrases.some((phrase) =>
      this.kind.isMentionedIn(
        this.connector,
        phrase.filter((noun) => !isForeignPart(noun)),
        phrases.flat(),
      ),
    );
  }

  /** Work orders might be orders after all, and a customer's history might list some. */
  private get mayHoldOthers(): boolean {
    const { targets, owners, words } = this.subject;
    return (
      words.some((word) => FEEDS.has(word)) ||
      targets.some((target) => this.kind.hasHead(headOf(target)) || PARTS.has(headOf(target))) ||
      (this.isRead && owners.at(-1)?.join() === targets[0]?.join())
    );
  }

  private get holdsTheirIds(): boolean {
    const names = [...requiredNames(this.operation), ...(this.isRead ? this.fields : [])];
    return names.some((name) => this.holds(name) === 'id');
  }

  /** At the top, or in what may be an envelope. */
  private get hasNeeds(): boolean {
    const paths = [...this.fields, ...declaredPaths(this.operation)].map(segmentsOf);
    const isWrapped = !this.fields.some(isBareId);
    const declared = new Set(
      paths.filter((path) => path.length === 1 || isWrapped).map((path) => path.at(-1)),
    );
    const { needs } = this.ruled;
    return needs.length > 0 && needs.every((field) => declared.has(plainName(field)));
  }

  private get isProjection(): boolean {
    return this.fields.length > 1 && this.foreignFields.length === 0;
  }

  /** Suppliers may have a region too. */
  private get isOwnKind(): boolean {
    return this.isKnownKind || this.hasOwnSchema;
  }

  private get isKnownKind(): boolean {
    if (this.isSummary || this.isOnlyScaffolding) return false;
    const { targets, owners } = this.subject;
    // In `/suppliers/{id}/notes`, a part is what its owner is.
    const things = targets.every((target) => PARTS.has(headOf(target)))
      ? [...owners.slice(-1), ...targets, ...targets.map((target) => target.slice(0, -1))]
      : targets;
    return things
      .flatMap((phrase) => [phrase, phrase.slice(-1)])
      .some((phrase) => this.known.has(this.connector, phrase));
  }

  /** A list named in the plural, whose rows have an id and little else that such a record has. */
  private get hasOwnSchema(): boolean {
    if (this.isSummary || this.isNameless || this.isDescribedAsTheirs) return false;
    if (!this.subject.isPlural || this.kind.fields.size === 0) return false;
    const needs = this.ruled.needs.map(plainName);
    const telling = this.fields.filter(
      (field) => !isCommonField(field) && !needs.includes(plainName(field)),
    );
    const shared = telling.filter((field) => this.kind.fields.has(plainName(field)));
    return this.fields.some(isBareId) && this.foreignFields.length > 2 * shared.length;
  }

  private get isUnclear(): boolean {
    const { words, targets } = this.subject;
    if (this.isNameless || words.some((word) => FIGURES.has(word))) return true;
    if (namesSalesFigures(words)) return true;
    const takesAnyId = (this.operation.parameters ?? []).some(({ name }) => couldBeAnyId(name));
    const isOfParts = targets.every((target) => PARTS.has(headOf(target)));
    return takesAnyId && !this.isPlaced && (isOfParts || !this.isRead);
  }

  /** Its path, or a read of the same things, says whose an `id` is. */
  private get isPlaced(): boolean {
    const { targets, owners, isPlural } = this.subject;
    const heads = targets.map(headOf).filter((head) => !PARTS.has(head));
    if (heads.some((head) => this.known.canRead(head))) return true;
    // `/widgets/{id}` acts on a widget, but `/ship/{id}` and `/lines/{id}` may act on an order.
    const isShown = this.isRead || !!this.operation.record;
    const namesAKind = isShown || owners.length > 0 || (isPlural && heads.length > 0);
    return namesAKind && !!this.operation.path?.includes('{');
  }

  /** `/reports/sales` and `totals_by_supplier` name nothing that they are worked out from. */
  private get isNameless(): boolean {
    const nouns = this.subject.targets.flat();
    return (
      this.isOnlyScaffolding || nouns.every((noun) => this.isSummary && !this.known.canRead(noun))
    );
  }

  /** `/companies({id})/search`, where the rule's own operations are under a company too. */
  private get isOnlyScaffolding(): boolean {
    return this.isVague && this.subject.targets.flat().every((noun) => this.kind.isAround(noun));
  }

  private get isVague(): boolean {
    return this.isSummary || this.subject.words.some((word) => GATEWAYS.has(word));
  }

  private get isSummary(): boolean {
    const { words } = this.subject;
    return words.some(isFigureWord) || namesSalesFigures(words);
  }

  /** "Lists late orders" and "Ships an order", but not "Stock on order". */
  private get isDescribedAsTheirs(): boolean {
    const named = this.operation.summary?.match(/\b(an?|one|the) \p{L}+|\p{L}+s\b/giu) ?? [];
    return named.some((text) => this.holds(text) === 'records');
  }

  private get foreignFields(): string[] {
    return this.fields.filter((field) => !this.kind.fields.has(plainName(field)));
  }

  private holds(name: string): Holding {
    return this.kind.heldBy(this.connector, name);
  }
}
