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
import { headOf, type Subject, subjectOf } from './subject.js';
import {
  CHOICES,
  FIGURES,
  GATEWAYS,
  isBareId,
  isFigureWord,
  PARTS,
  wordsOf,
} from './vocabulary.js';

/** The share of its fields that a view of a record may add. A kind of its own gets no such leeway. */
const MAX_STRANGE_FIELDS = 0.25;

/** How an operation stands to the records of a rule that does not name it. */
export type Kinship =
  /** It returns them, so the rule can judge its rows. */
  | 'same'
  /** It acts on them, or returns their parts, or them without the fields that the rule reads. */
  | 'dependent'
  /** It returns figures that are worked out over them. */
  | 'summary'
  /** It does not say what it is about. */
  | 'unclear'
  /** It seems to be about something else, but only its replies can show that. */
  | 'watched'
  /** It is about another kind of record. */
  | 'other';

export interface Ruled {
  kind: RecordKind;
  /** The fields that the rule reads. */
  needs: string[];
  isInConnector: (connector: string) => boolean;
}

/** The evidence that a catalog gives about one operation, weighed from the strongest down. */
export class Evidence {
  private readonly connector: string;
  private readonly kind: RecordKind;
  private readonly subject: Subject;
  private readonly fields: string[];
  private readonly isRead: boolean;

  constructor(
    private readonly operation: Operation,
    private readonly ruled: Ruled,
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
    if (!this.ruled.isInConnector(this.connector)) {
      return this.isProjection && this.hasNeeds && !this.isOwnKind ? this.judgeable : 'other';
    }
    if (this.isOwnKind) return this.hasNamesake ? 'watched' : 'other';
    if (this.isRead && this.hasNeeds) return 'same';
    if (this.fields.some((field) => this.holds(field) === 'figure')) return 'summary';
    if (this.isUnclear) return 'unclear';
    if (this.isRead && this.isProjection) return 'dependent';
    return this.isDescribedAsTheirs ? this.judgeable : 'watched';
  }

  private get byName(): Kinship {
    const { targets, owners, phrases } = this.subject;
    if (owners.some((owner) => this.kind.isCalled(this.connector, owner))) return 'dependent';
    if (this.isRead && this.isSummary) return this.hasNeeds ? 'same' : 'summary';
    if (targets.some((target) => this.kind.isCalled(this.connector, target, phrases.flat()))) {
      return this.judgeable;
    }
    const isChoices =
      targets.every((target) => CHOICES.has(headOf(target))) &&
      this.isRead &&
      requiredNames(this.operation).length === 0 &&
      !this.holdsTheirIds;
    return isChoices ? 'watched' : 'dependent';
  }

  /** Without a schema, only the reply shows whether the rule can judge it. */
  private get judgeable(): Kinship {
    const isData = !/^(File|str|int|float|bool)$/.test(this.operation.returns?.type ?? '');
    const mayHaveNeeds = this.hasNeeds || declaredPaths(this.operation).length === 0;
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

  private get hasNamesake(): boolean {
    return this.subject.targets.some((target) => this.kind.hasHead(headOf(target)));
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
    return this.ruled.needs.every((field) => declared.has(plainName(field)));
  }

  private get isProjection(): boolean {
    return this.fields.length > 1 && this.foreignFields.length === 0;
  }

  /** Suppliers may have a region too. */
  private get isOwnKind(): boolean {
    if (this.isSummary) return false;
    const { targets, owners } = this.subject;
    const isKnown = (phrase: string[]): boolean =>
      this.known.has(this.connector, phrase) || this.known.has(this.connector, phrase.slice(-1));
    // In `/suppliers/{id}/notes`, a part is what its owner is.
    const things = targets.every((target) => PARTS.has(headOf(target)))
      ? [...owners.slice(-1), ...targets, ...targets.map((target) => target.slice(0, -1))]
      : targets;
    if (things.some(isKnown) && !this.isOnlyScaffolding) return true;

    const hasOwnSchema = this.kind.fields.size > 0 && this.fields.some(isBareId);
    const shared = this.fields.length - this.foreignFields.length;
    return hasOwnSchema && !this.isNameless && this.foreignFields.length > Math.max(shared - 2, 0);
  }

  private get isUnclear(): boolean {
    const { words, targets } = this.subject;
    if (words.some((word) => FIGURES.has(word))) return true;
    if (this.isNameless && (this.isVague || this.isRead)) return true;

    const parameters = this.operation.parameters ?? [];
    if (this.isNameless && parameters.length === 0) return true;
    // A bare id could be anything's, unless a path says whose it is.
    const isPlaced = ({ name }: { name: string }): boolean =>
      !!this.operation.path?.includes(`{${name}}`) && !this.isNameless;
    const takesAnyId = parameters.some(
      (one) => /^(id|uuid|key|number)$/.test(wordsOf(one.name).join(' ')) && !isPlaced(one),
    );
    return takesAnyId && (!this.isRead || targets.every((target) => PARTS.has(headOf(target))));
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
    return this.subject.words.some(isFigureWord);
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
