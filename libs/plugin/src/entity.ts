/** What a system that declares its kinds of record, as OData does, says of one operation's. */
export interface Entity {
  /** The kind of record that it returns or changes. Absent for a routine that returns none. */
  type?: string;
  /** It shows or changes `records` as they are, gives their `count`, or runs a `routine` of the system's. */
  does: 'records' | 'count' | 'routine';
  /** The kinds of the records that its path goes through. */
  owners: string[];
  /** If its records are found only under an owner: the owner's relation to them. */
  under?: string;
  /** The kinds that such a record belongs to, or holds the key of. */
  parents: string[];
  relations: Record<string, Relation>;
}

export interface Relation {
  type: string;
  /** Each record at its end belongs to this one alone, as an order's items do. */
  isPart: boolean;
  /** They are found only here. */
  isContained: boolean;
}

/** All that one call touches, according to a connector that understands its query language. */
export interface Reach {
  /** The arguments that `uses` accounts for in full. */
  arguments: string[];
  uses: FieldUse[];
  /** An argument by which the result depends on records that are not in it. */
  summarisedBy?: string;
  /** The arguments ask for only so many rows. The gateway counts them, since it may withhold some. */
  first?: number;
  /** The result is a bare value that the system works out, so no mask can find a field in it. */
  isBare?: boolean;
  /** The result holds records away from their own reads: expanded, under an owner, or from a routine. */
  isMixed?: boolean;
  /** The paths of the decimals in this call's result. */
  decimals: string[];
}

export interface FieldUse {
  argument: string;
  /** From the operation's own record, through relations, to a field or a last relation. */
  path: string[];
  /** `tested`: it decides which records come, their order, or a figure. */
  how: 'shown' | 'tested' | 'written';
  /** How many of the path's first steps lead to records that are in the result. */
  within: number;
  /** It is only compared for equality with this text. */
  equals?: string;
}
