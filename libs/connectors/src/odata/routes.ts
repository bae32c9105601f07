import { argumentName, identifier } from '../openapi/operation-names.js';
import {
  type EntitySet,
  type Member,
  type Model,
  type Navigation,
  navigationsOf,
  type Routine,
  type Shape,
} from './metadata/model.js';

const MAX_CONTAINMENT = 2;

/** One segment of a path. Each key is under the name of the argument that gives it. */
export interface Step {
  segment: string;
  shape: Shape;
  keys: Map<string, Member>;
}

/** One operation: where it goes, and what it does there. */
export interface Route {
  /** Without the connector's, and before any renaming. */
  name: string;
  verb: 'list' | 'count' | 'get' | 'create' | 'update' | 'delete' | 'call';
  steps: Step[];
  /** Of the records at the end of the path. */
  shape?: Shape;
  set?: EntitySet;
  /** The relation that the last step follows. */
  navigation?: Navigation;
  routine?: Routine;
  /** The name that its siblings have after their verb. */
  noun?: string;
}

/** A collection or a single record, before any key is added to its last step. */
type Place = Required<Pick<Route, 'noun' | 'steps' | 'shape' | 'set'>> &
  Pick<Route, 'navigation'> & { isList: boolean };

export function routesOf({ sets, routines, version }: Model): Route[] {
  const places = sets.flatMap((set) => {
    const { name, shape, isSingleton } = set;
    const steps = [{ segment: name, shape, keys: new Map() }];
    return withRelated({ noun: identifier(name), steps, shape, set, isList: !isSingleton });
  });
  const calls = routines.flatMap((routine): Route[] => {
    const { binding } = routine;
    const own = identifier(routine.name);
    const bound = places.filter((place) => place.shape === binding?.shape && isHome(place));
    const call = (place: Place): Route => {
      const steps = binding?.isList ? place.steps : keyed(place, routine.parameters);
      const name = version === 2 ? own : `${place.noun}_${own}`;
      return { ...place, name, verb: 'call', steps, routine };
    };
    if (version === 4 && binding) return bound.map(call);
    // In version 2, the keys of the record are among the parameters.
    const names = routine.parameters.map(({ name }) => name);
    const [place] = bound.filter(({ shape }) =>
      shape.keys.every(({ name }) => names.includes(name)),
    );
    if (!place) return [{ name: own, verb: 'call', steps: [], routine }];
    const parameters = routine.parameters.filter(
      ({ name }) => !place.shape.keys.some((key) => key.name === name),
    );
    return [{ ...call(place), steps: keyed(place), routine: { ...routine, parameters } }];
  });
  return withDistinctNames([...places.flatMap(routesAt), ...calls]);
}

export function keysOf({ steps }: Pick<Route, 'steps'>): Map<string, Member> {
  return new Map(steps.flatMap(({ keys }) => [...keys]));
}

/** The properties or parameters that a route takes besides its keys, by their arguments' names. */
export function inputsOf(route: Route): Map<string, Member> {
  const { verb, routine, shape } = route;
  const isSetting = verb === 'create' || verb === 'update';
  const members = routine?.parameters ?? (isSetting ? [...(shape?.members.values() ?? [])] : []);
  const keys = keysOf(route);
  const isKey = (member: Member): boolean => verb === 'update' && !!shape?.keys.includes(member);
  return new Map(
    members
      .filter((member) => !isKey(member))
      .map((member) => [argumentName(member.name), member] as const)
      .filter(([name]) => !keys.has(name)),
  );
}

export function isSettable({ settable }: Member, verb: Route['verb']): boolean {
  return !settable || (settable === 'once' && verb === 'create');
}

/** Where its records are read and changed one by one, and not only found. */
export function isHome({ navigation }: Pick<Route, 'navigation'>): boolean {
  return !navigation || navigation.link.isContained;
}

function withRelated(place: Place): Place[] {
  const { noun, shape, steps, isList } = place;
  const isEnd =
    !isHome(place) || steps.length > MAX_CONTAINMENT || (isList && shape.keys.length === 0);
  const related = (isEnd ? [] : navigationsOf(shape)).flatMap((navigation) =>
    withRelated({
      ...place,
      noun: `${noun}_${identifier(navigation.name.replace(/^to_/, ''))}`,
      steps: [
        ...keyed(place),
        { segment: navigation.name, shape: navigation.shape, keys: new Map() },
      ],
      ...{ shape: navigation.shape, navigation, isList: navigation.isList },
    }),
  );
  return [place, ...related];
}

function routesAt(place: Place): Route[] {
  const { noun, shape, set, navigation, isList } = place;
  const hasMembers = !isList || (isHome(place) && shape.keys.length > 0);
  const offered = {
    list: isList,
    count: isList && isHome(place) && set.allows.count,
    get: hasMembers,
    create: isList && (navigation ? navigation.link.isOwned : set.allows.create),
    update: hasMembers && isHome(place) && set.allows.update,
    delete: hasMembers && isHome(place) && isList && set.allows.delete,
  };
  return (Object.keys(offered) as (keyof typeof offered)[])
    .filter((verb) => offered[verb])
    .map((verb) => {
      const isOfOne = ['get', 'update', 'delete'].includes(verb);
      return {
        ...place,
        name: `${verb}_${noun}`,
        verb,
        steps: isOfOne ? keyed(place) : place.steps,
      };
    });
}

/** The path to one of a collection's records. A key whose name is taken gets its segment's in front. */
function keyed({ steps, shape, isList }: Place, taken: Member[] = []): Step[] {
  const last = steps.at(-1);
  if (!isList || !last) return steps;
  const others = [...keysOf({ steps }).keys(), ...taken.map(({ name }) => name)];
  const keys = shape.keys.map((key) => {
    const name = others.includes(key.name) ? `${last.segment}_${key.name}` : key.name;
    return [argumentName(name), key] as const;
  });
  return [...steps.slice(0, -1), { ...last, keys: new Map(keys) }];
}

/** An entity set keeps a name that a relation, or an overload, would have too. */
function withDistinctNames(routes: Route[]): Route[] {
  return [...Map.groupBy(routes, ({ name }) => name).values()].flatMap((rivals) =>
    rivals
      .toSorted((a, b) => a.steps.length - b.steps.length)
      .map((route, place) =>
        place > 0 ? { ...route, name: `${route.name}_${place + 1}` } : route,
      ),
  );
}
