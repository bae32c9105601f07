import type { Connector } from '@bx/contract';
import { print, printJson, table } from '../terminal.js';
import { connect, type Output } from './connection.js';

export async function listConnectors({ json }: Output): Promise<void> {
  const items = await connect().connectors();
  if (json) return printJson({ items, nextCursor: null });
  const rows = items.map((one) => [
    one.name,
    one.kind,
    `${one.operations}`,
    one.status,
    noteOf(one),
  ]);
  print(table([['NAME', 'KIND', 'OPERATIONS', 'STATUS', 'NOTE'], ...rows]));
}

export async function turnConnector(
  action: 'disable' | 'enable',
  name: string,
  { json, reason }: Output & { reason?: string },
): Promise<void> {
  const connector = await connect()[`${action}Connector`](name, reason);
  if (json) printJson(connector);
  else print(`The ${connector.name} connector is ${connector.status}.`);
}

function noteOf({ disabledBy, disabledInConfig, reason, pausedUntil }: Connector): string {
  const notes = [
    disabledInConfig && 'in the config',
    disabledBy && `by ${disabledBy}`,
    reason,
    pausedUntil && `paused until ${pausedUntil}`,
  ];
  return notes.filter(Boolean).join('; ');
}
