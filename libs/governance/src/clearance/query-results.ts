import { hiddenBeneath, hiddenInFigures, type Rights } from '@bx/policy';
import type { Sighting } from './sightings.js';

type Hidden = ReturnType<typeof hiddenBeneath>;

/**
 * The result of SQL that code wrote cannot be masked or filtered afterwards. It is the viewer's to
 * see only if their rights hide nothing in the tables that it may have come from. The same goes for
 * an OData service's sums.
 */
export function hiddenFromQuery(rights: Rights, { operation, args }: Sighting): Hidden {
  const sql = typeof args?.sql === 'string' ? args.sql : undefined;
  // A list that has not ended may be any operation's.
  const possible = rights.catalog.filter(({ name }) => (operation ?? name) === name);
  const isGone = possible.length === 0 && sql !== undefined;
  const found = possible.flatMap((one) =>
    one.offers
      ? hiddenBeneath(rights, one, sql)
      : one.entity
        ? hiddenInFigures(rights, one, args)
        : [],
  );
  return {
    hasRows: isGone || found.some(({ hasRows }) => hasRows),
    hasValues: isGone || found.some(({ hasValues }) => hasValues),
    fields: [...new Set(found.flatMap(({ fields }) => fields))],
  };
}
