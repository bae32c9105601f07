import { FlowJudge } from '@bx/governance';
import { type FlowOperation, flowsOf } from '@bx/policy';
import type { Call } from '../call.js';
import type { CellScope } from '../cell-scope.js';

const judges = new WeakMap<CellScope, FlowJudge>();

/** One for each attempt at a cell, and a new one after a change of the config. */
export function judgeOf({ cell, directory, journal, identity }: Call): FlowJudge {
  const { tenant, sessionId, cellId, subject, onBehalfOf, attributes, person } = identity;
  const config = directory.configOf(tenant);
  const earlier = judges.get(cell);
  if (earlier?.scope.config === config) return earlier;

  const known = new Map<string, FlowOperation>();
  const operationOf = (name: string): FlowOperation => {
    const operation = known.get(name) ?? directory.operationOf(tenant, name) ?? withoutSchema(name);
    known.set(name, operation);
    return operation;
  };
  const values = [attributes, person?.attributes ?? {}].flatMap((one) => Object.values(one).flat());
  const judge = new FlowJudge(cell.sql, journal, {
    config,
    sessionId,
    flowsOf: (name) => flowsOf(config.flows, operationOf(name)),
    rehearsedCellId: cell.rehearsal ? cellId : null,
    about: [subject, onBehalfOf ?? '', ...values.map(String)],
  });
  judges.set(cell, judge);
  return judge;
}

/** For the results of a caller's own tool, or of an operation that is gone. */
function withoutSchema(name: string): FlowOperation {
  return { name, effect: 'read', parameters: [], returns: { list: false, fields: [] } };
}
