// A service as its $metadata describes it, the same for OData v2 and v4.

export type Version = 2 | 4;

/** A property, a parameter or a result. */
export interface Member {
  name: string;
  /** A primitive type without its `Edm.`, `Enum`, or `Record` for one that has a `shape`. */
  type: string;
  isList: boolean;
  isNullable: boolean;
  label?: string;
  shape?: Shape;
  choices?: { type: string; names: string[] };
  /** Version 2 has no type for a date, so SAP marks a DateTime as one. */
  isDay?: boolean;
  /** `never`: the system sets it. `once`: only a create does. */
  settable?: 'never' | 'once';
  /** For a navigation property. */
  link?: Link;
}

export interface Link {
  /** Each target belongs to one source. */
  isPart: boolean;
  /** Its targets are made and deleted with the source. */
  isOwned: boolean;
  /** Its targets have no entity set of their own. */
  isContained: boolean;
  /** The source's properties that hold the target's keys. */
  foreignKeys: string[];
}

export type Navigation = Member & { shape: Shape; link: Link };

/** An entity type, or a complex type, which has no keys. */
export interface Shape {
  name: string;
  label?: string;
  keys: Member[];
  members: Map<string, Member>;
  /** The further properties that records of a derived type have. */
  derived: Map<string, Member>;
  /** The first entity set that holds such records. */
  home?: string;
  isOpen: boolean;
  /** SAP's analytical types add up their rows by whichever properties are selected. */
  isAggregate: boolean;
}

export interface EntitySet {
  name: string;
  shape: Shape;
  isSingleton: boolean;
  allows: Record<'create' | 'update' | 'delete' | 'count' | 'paging', boolean>;
}

/** An action or a function. */
export interface Routine {
  name: string;
  /** As a URL spells it. */
  segment: string;
  label?: string;
  method: string;
  parameters: Member[];
  result?: Member;
  binding?: { shape: Shape; isList: boolean };
}

export interface Model {
  version: Version;
  sets: EntitySet[];
  routines: Routine[];
}

export function isNavigation(member: Member | undefined): member is Navigation {
  return !!member?.link;
}

export function navigationsOf({ members }: Shape): Navigation[] {
  return [...members.values()].filter(isNavigation);
}

export function propertiesOf({ members }: Shape): Member[] {
  return [...members.values()].filter(({ link }) => !link);
}

/** The members that hold values, each under its path, also those within complex properties. */
export function leavesOf(shape: Shape, above: Shape[] = []): [path: string[], leaf: Member][] {
  if (above.includes(shape)) return [];
  return [...propertiesOf(shape), ...shape.derived.values()].flatMap((member) =>
    member.shape
      ? leavesOf(member.shape, [...above, shape]).map(([path, leaf]): [string[], Member] => [
          [member.name, ...path],
          leaf,
        ])
      : [[[member.name], member]],
  );
}
