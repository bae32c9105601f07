import { invalid, quoted } from '../encode.js';
import { propertiesOf, type Version } from '../metadata/model.js';
import type { Query } from './query.js';
import { textOf } from './tokens.js';
import { writeFilter } from './write-filter.js';

export type Pairs = [name: string, value: string][];

/** A query as one version of OData wants it. `needs` are fields that no selection may leave out. */
export function writeQuery(query: Query, version: Version, needs: string[] = []): Pairs {
  const { filter, orderby, apply, search } = query;
  if (search) quoted(search);
  // OData filters after it aggregates, when the fields that the filter names are gone.
  const filtersFirst = apply && filter && !filter.usesAlias && isGrouped(query);
  const steps = apply && [
    ...(filtersFirst ? [`filter(${writeFilter(filter, 4)})`] : []),
    writeFilter(apply, 4),
  ];
  if (version === 2 && apply?.aliases.size === 0) {
    throw invalid(
      'With OData v2, apply must aggregate something "as" a name. Otherwise use filter.',
    );
  }
  const options = {
    $apply: steps?.join('/'),
    $filter:
      filter && !filtersFirst ? writeFilter(filter, filter.usesAlias ? 4 : version) : undefined,
    $orderby: orderby && textOf(orderby.tokens),
    [version === 2 ? 'search' : '$search']: search,
    ...(version === 2 ? v2Projection(query, needs) : v4Projection(query, needs)),
    ...Object.fromEntries([...query.extent].map(([name, value]) => [`$${name}`, value])),
  };
  return Object.entries(options).filter((pair): pair is Pairs[number] => !!pair[1]);
}

export function isGrouped({ apply }: Query): boolean {
  return !!apply?.tokens.some(({ text }) => text === 'groupby' || text === 'aggregate');
}

function v4Projection(query: Query, needs: string[]): Record<string, string> {
  const expansions = [...query.expand].map(([name, inner]) => {
    const options = writeQuery(inner, 4, needs).map((pair) => pair.join('='));
    return options.length > 0 ? `${name}(${options.join(';')})` : name;
  });
  return { $select: query.selected(needs).join(), $expand: expansions.join() };
}

/** Version 2 has paths where version 4 has nested options. */
function v2Projection(query: Query, needs: string[]): Record<string, string> {
  const all = expansionsOf(query, []);
  const nested = all.slice(1);
  if (nested.some(([, { filter, orderby, extent }]) => filter || orderby || extent.size > 0)) {
    throw invalid(
      'With OData v2, an expansion takes only $select and $expand. Read its own list with a filter.',
    );
  }
  const paths = all.flatMap(([path, one]) => {
    const everything = path.length > 0 ? propertiesOf(one.shape).map(({ name }) => name) : ['*'];
    const names = one.selected(needs);
    return (names.length > 0 ? names : everything).map((name) => [...path, name].join('/'));
  });
  return {
    $select: all.some(([, { select }]) => select.length > 0) ? paths.join() : '',
    $expand: nested.map(([path]) => path.join('/')).join(),
  };
}

function expansionsOf(query: Query, path: string[]): [string[], Query][] {
  const inner = [...query.expand].flatMap(([name, one]) => expansionsOf(one, [...path, name]));
  return [[path, query], ...inner];
}
