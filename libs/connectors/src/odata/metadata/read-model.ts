import { childrenOf, Csdl, type Element } from './csdl.js';
import type { EntitySet, Model, Routine } from './model.js';
import { Shapes } from './shapes.js';

export function readModel(xml: string): Model {
  if (!/<(\w+:)?Edmx\b/.test(xml) || !/<(\w+:)?EntityContainer\b/.test(xml)) {
    throw new Error(
      "its $metadata describes no OData service. Give the address of a service's root",
    );
  }
  const csdl = new Csdl(xml);
  const shapes = new Shapes(csdl);
  const children = childrenOf(csdl.container);
  const imports = children.flatMap(([name, { $Action, $Function = $Action }]) =>
    $Function ? routinesOf(csdl, shapes, csdl.qualify($Function), name) : [],
  );
  const bound = [...csdl.elements.keys()].flatMap((name) => routinesOf(csdl, shapes, name));
  return {
    version: csdl.version < 4 ? 2 : 4,
    sets: children.flatMap(([name, element]) => setOf(csdl, shapes, name, element)),
    routines: [...imports, ...(csdl.version < 4 ? [] : bound)],
  };
}

function setOf(csdl: Csdl, shapes: Shapes, name: string, element: Element): EntitySet[] {
  const shape = shapes.named(element.$Type);
  if (!shape) return [];
  if (element.$Collection) shape.home ??= name;
  const allows = (term: string, property?: string): boolean => {
    const said = csdl.annotation(`${csdl.containerName}/${name}`, element, term);
    return (property ? (said as Element | undefined)?.[property] : said) !== false;
  };
  return [
    {
      name,
      shape,
      isSingleton: !element.$Collection,
      allows: {
        create: allows('InsertRestrictions', 'Insertable'),
        update: allows('UpdateRestrictions', 'Updatable'),
        delete: allows('DeleteRestrictions', 'Deletable'),
        count: allows('CountRestrictions', 'Countable'),
        paging: allows('TopSupported') && allows('SkipSupported'),
      },
    },
  ];
}

/** The overloads that the container imports under a name; without one, those that are bound. */
function routinesOf(csdl: Csdl, shapes: Shapes, target: string, imported?: string): Routine[] {
  const overloads: unknown = csdl.elements.get(target);
  if (!Array.isArray(overloads)) return [];
  return (overloads as Element[])
    .filter(({ $IsBound }) => !$IsBound === !!imported)
    .flatMap((overload) => {
      const { $Kind, $IsBound, $Parameter = [], $ReturnType } = overload;
      const parameters = $Parameter.map((one) =>
        shapes.memberOf(one.$Name ?? '', `${target}/${one.$Name}`, one),
      );
      const first = $IsBound ? parameters.shift() : undefined;
      const shape = first ? first.shape : shapes.named(csdl.attribute(target, 'action-for'));
      if (first && !shape) return [];
      const name = imported ?? target.slice(target.lastIndexOf('.') + 1);
      return {
        name,
        segment: imported ?? target,
        label: csdl.labelOf(target, overload),
        method: csdl.attribute(target, 'HttpMethod') ?? ($Kind === 'Function' ? 'GET' : 'POST'),
        parameters,
        result: $ReturnType && shapes.memberOf(name, `${target}/$ReturnType`, $ReturnType),
        binding: shape && { shape, isList: !!first?.isList },
      };
    });
}
