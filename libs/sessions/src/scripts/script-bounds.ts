import { splitName } from '@bx/catalog';
import { BxError, didYouMean, type ScriptCell, type ScriptSummary } from '@bx/contract';
import type { Operation } from '@bx/plugin';
import { withoutCase } from './arguments.js';
import type { Source } from './cells-of-run.js';
import { callNameOf } from './script-operation.js';

const DOTTED_PAIR = /(?<![\p{L}\p{N}_])([\p{L}\p{N}_]+)(?=\.([\p{L}\p{N}_]+))/gu;

/** All that a new script may call, itself or through the other scripts that it calls. */
export function boundsOf(
  { cells, called, declared }: Source & { declared: string[] },
  known: Operation[],
  others: ScriptSummary[],
): string[] {
  const names = known.map(({ name }) => name);
  const unknown = declared.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const message = `There is no operation "${unknown}".${didYouMean(unknown, names)}`;
    throw new BxError('invalid_request', message);
  }

  const mentioned = new Set([...pairsIn(cells), ...called].map(withoutCase));
  const isMentioned = (name: string): boolean => mentioned.has(withoutCase(name));
  const inherited = others.flatMap((one) => (isMentioned(callNameOf(one)) ? one.operations : []));
  const given = new Set([...declared, ...inherited]);
  return known
    .filter(
      (one) => given.has(one.name) || [one.name, `tools.${splitName(one)[1]}`].some(isMentioned),
    )
    .map(({ name }) => name);
}

/** Others run a script with their own rights, trusting the list. `bounds` is null for other code. */
export function assertScriptMayCall(bounds: string[] | null, wanted: string[]): void {
  const beyond = bounds && wanted.find((name) => !bounds.includes(name));
  if (!beyond) return;
  const message = `This script was not saved with ${beyond} among its operations. Save it again with that one.`;
  throw new BxError('denied', message);
}

/** Such as `erp.get_orders`, `erp.getOrders` and `tools.getOrders`. */
function pairsIn(cells: ScriptCell[]): string[] {
  const matches = cells.flatMap(({ code }) => [...code.matchAll(DOTTED_PAIR)]);
  return matches.map(([, owner, member]) => `${owner}.${member}`);
}
