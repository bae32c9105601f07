import { childrenOf, type Csdl, type Element } from './csdl.js';
import type { Link, Member, Shape } from './model.js';

/** `ID` is everybody's key, so sharing it says nothing. */
const COMMON_KEY = /^(id|uuid|guid|key|code|name|isactiveentity)$/i;

/** Whether a record has another kind's key under the same names, as SAP's items have their order's. */
export function holdsKeyOf(names: string[], { keys }: Shape): boolean {
  const telling = keys.filter(({ name }) => !COMMON_KEY.test(name));
  return telling.length > 0 && keys.every(({ name }) => names.includes(name));
}

/** A document's entity types and complex types, joined up. */
export class Shapes {
  private readonly shapes = new Map<string, Shape>();

  constructor(private readonly csdl: Csdl) {
    for (const [name, element] of csdl.elements) {
      if (element.$Kind !== 'EntityType' && element.$Kind !== 'ComplexType') continue;
      this.shapes.set(name, {
        name,
        label: csdl.labelOf(name, element),
        ...{ keys: [], members: new Map(), derived: new Map() },
        isOpen: !!element.$OpenType,
        isAggregate: csdl.attribute(name, 'semantics') === 'aggregate',
      });
    }
    for (const shape of this.shapes.values()) this.addProperties(shape);
    for (const shape of this.shapes.values()) this.addToBases(shape);
    for (const shape of this.shapes.values()) this.addNavigations(shape);
  }

  named(type = ''): Shape | undefined {
    return this.shapes.get(this.csdl.qualify(type));
  }

  /** `target` is how annotations name it. */
  memberOf(name: string, target: string, element: Element): Member {
    const { csdl } = this;
    const typeName = csdl.qualify(element.$Type ?? 'Edm.String');
    const declared = csdl.elements.get(typeName);
    const shape = this.named(typeName);
    const isEnum = declared?.$Kind === 'EnumType';
    const primitive = (declared?.$UnderlyingType ?? typeName).replace(/^Edm\./, '');
    const has = (term: string): boolean => csdl.annotation(target, element, term) === true;
    return {
      name,
      type: shape ? 'Record' : isEnum ? 'Enum' : primitive,
      isList: !!element.$Collection,
      isNullable: !!element.$Nullable,
      label: csdl.labelOf(target, element),
      shape,
      choices: isEnum
        ? { type: typeName, names: childrenOf(declared).map(([one]) => one) }
        : undefined,
      isDay: primitive === 'DateTime' && csdl.attribute(target, 'display-format') === 'Date',
      settable: has('Computed') ? 'never' : has('Immutable') ? 'once' : undefined,
    };
  }

  private addProperties(shape: Shape): void {
    const lineage = this.lineageOf(shape.name);
    for (const [name, target, element] of declaredIn(lineage)) {
      if (element.$Kind === 'NavigationProperty') continue;
      shape.members.set(name, this.memberOf(name, target, element));
    }
    const keys = lineage.flatMap(([, { $Key = [] }]) => $Key);
    shape.keys = keys.flatMap((key) => shape.members.get(String(key)) ?? []);
    if (shape.keys.length < keys.length) shape.keys = [];
  }

  private addToBases(shape: Shape): void {
    for (const base of this.lineageOf(shape.name).flatMap(([name]) => this.named(name) ?? [])) {
      for (const [name, member] of shape.members) {
        if (!base.members.has(name)) base.derived.set(name, member);
      }
    }
  }

  /** Those within complex types are left out, since policy follows only a record's own. */
  private addNavigations(shape: Shape): void {
    if (this.csdl.elements.get(shape.name)?.$Kind !== 'EntityType') return;
    for (const [name, target, element] of declaredIn(this.lineageOf(shape.name))) {
      const member = this.memberOf(name, target, element);
      if (element.$Kind !== 'NavigationProperty' || !member.shape) continue;
      shape.members.set(name, { ...member, link: this.linkOf(shape, member.shape, element) });
    }
  }

  private linkOf(source: Shape, target: Shape, element: Element): Link {
    const backwards = declaredIn(this.lineageOf(target.name)).filter(
      ([name, , { $Kind, $Type }]) =>
        $Kind === 'NavigationProperty' &&
        (element.$Partner ? name === element.$Partner : this.named($Type) === source),
    );
    const isShared = backwards.some(([, , { $Collection }]) => $Collection);
    const foreignKeys = Object.keys(element.$ReferentialConstraint ?? {});
    const isContained = !!element.$ContainsTarget;
    const targetKeys = target.keys.map(({ name }) => name);
    const isOwned =
      isContained ||
      element.$OnDelete === 'Cascade' ||
      (source !== target && !isShared && holdsKeyOf(targetKeys, source));
    const isPart = isOwned || (!!element.$Collection && !isShared);
    return { isPart, isOwned, isContained, foreignKeys };
  }

  /** A type's base types, the first one first, and then the type itself. */
  private lineageOf(name: string, below: string[] = []): [string, Element][] {
    const element = this.csdl.elements.get(name);
    if (!element || below.includes(name)) return [];
    const base = this.csdl.qualify(element.$BaseType ?? '');
    return [...this.lineageOf(base, [...below, name]), [name, element]];
  }
}

function declaredIn(lineage: [string, Element][]): [name: string, target: string, Element][] {
  return lineage.flatMap(([type, element]) =>
    childrenOf(element).map(([name, child]): [string, string, Element] => [
      name,
      `${type}/${name}`,
      child,
    ]),
  );
}
