import { isJsonObject, type Json } from '@bx/contract';
import { isStars, isToken, type Rights, type RowScope } from '@bx/policy';
import { isFile, type Sighting } from './sightings.js';

/**
 * What a viewer's row rules leave of a sighting. Nothing is fetched for them: a `via` rule has only
 * the parents that earlier sightings under these rights have shown.
 */
export function withinRows(rights: Rights, sighting: Sighting): Json {
  const { kind, operation, args, value, write, failure, parents = [] } = sighting;
  if (value === null || operation === undefined || args === undefined) return null;
  for (const parent of parents) rights.rows.parents.add(parent);

  const scope = rights.reviewScope(operation, write?.record, args);
  if (failure && !scope.mayShowError(value, failure.status)) return null;
  if (write) {
    const { before, after = args } = write;
    const isAdmitted = scope.admitsWrite(
      before && withoutMasked(before),
      after && withoutMasked(after),
    );
    return isAdmitted ? scope.withoutForeign(value) : null;
  }
  if (!scope.admitsArguments()) return null;
  if (typeof value === 'string' || isFile(value))
    return mayHaveWhole(rights, scope, sighting) ? value : null;
  if (kind === 'reply') return failure ? value : scope.withoutForeign(value);

  const legible = withoutMasked(value);
  if (isJsonObject(value)) rights.rows.parents.add({ operation, args, record: legible });
  const shown = scope.reveal(legible) ?? null;
  return JSON.stringify(shown) === JSON.stringify(legible) ? (scope.reveal(value) ?? null) : shown;
}

function mayHaveWhole(
  { sides }: Rights,
  scope: RowScope,
  { operation = '', value }: Sighting,
): boolean {
  const obstacle = scope.obstacleToOpaque(typeof value === 'string' ? value : '');
  if (obstacle !== 'unmaskable') return !obstacle;
  return sides.every((side) => !side.hasRowRules || side.listsAsUnmaskable(operation));
}

/** A rule such as `level != "secret"` would hold for stars, so it must find the field missing. */
function withoutMasked(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutMasked);
  if (!isJsonObject(value)) return value;
  const legible = Object.entries(value).filter(([, item]) => !isStars(item) && !isToken(item));
  return Object.fromEntries(legible.map(([name, item]) => [name, withoutMasked(item)]));
}
