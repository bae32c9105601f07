import type { Entity } from '@bx/plugin';
import { navigationsOf, type Shape } from './metadata/model.js';
import { holdsKeyOf } from './metadata/shapes.js';
import type { Route } from './routes.js';

/** Tells row rules which kinds of record a route concerns. `all` are the service's kinds. */
export function entityOf({ verb, shape, steps, routine, navigation }: Route, all: Shape[]): Entity {
  const own = routine ? routine.result?.shape : shape;
  const owners = (routine ? steps : steps.slice(0, -1)).map((step) => step.shape.name);
  return {
    type: own?.name,
    does: routine ? 'routine' : verb === 'count' ? 'count' : 'records',
    owners,
    under: routine ? undefined : navigation?.name,
    parents: own ? parentsOf(own, all) : [],
    relations: Object.fromEntries(
      (own ? navigationsOf(own) : []).map(({ name, shape: target, link }) => [
        name,
        { type: target.name, isPart: link.isPart, isContained: link.isContained },
      ]),
    ),
  };
}

const known = new WeakMap<Shape, string[]>();

function parentsOf(shape: Shape, all: Shape[]): string[] {
  let names = known.get(shape);
  if (names) return names;
  const parents = new Set([shape]);
  // A set's loop also visits what is added to it, and so climbs to the wholes of wholes.
  for (const part of parents) {
    for (const whole of all.filter((one) => isPartOf(part, one))) parents.add(whole);
  }
  for (const { isList, link, shape: target } of navigationsOf(shape)) {
    if (!isList && !link.isPart) parents.add(target);
  }
  const fields = [...shape.members.keys()];
  for (const other of all) if (holdsKeyOf(fields, other)) parents.add(other);
  parents.delete(shape);
  known.set(shape, (names = [...parents].map(({ name }) => name)));
  return names;
}

function isPartOf(part: Shape, whole: Shape): boolean {
  return navigationsOf(whole).some(({ shape, link }) => shape === part && link.isPart);
}
