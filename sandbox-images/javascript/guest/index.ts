// The kernel's half inside QuickJS. It lives in the heap, so a snapshot carries it.

import { Decimal } from 'decimal.js';
import { forgetCatalog } from '../../../sdk-stubs/javascript/catalog.js';
import { ChangeSet } from '../../../sdk-stubs/javascript/changes.js';
import { connect } from '../../../sdk-stubs/javascript/host.js';
import { bx, task, tools } from '../../../sdk-stubs/javascript/index.js';
import { sendCallsTo } from '../../../sdk-stubs/javascript/python.js';
import { takeSaved } from '../../../sdk-stubs/javascript/save.js';
import { storeSharedChanges } from '../../../sdk-stubs/javascript/shared.js';
import { letToolResultsBeParsed } from '../../../sdk-stubs/javascript/tools.js';
import { receiveReply, receiveRows } from '../../../sdk-stubs/javascript/transport.js';
import { noteBuiltIns } from '../../../sdk-stubs/javascript/variables.js';
import { encode } from '../../../sdk-stubs/javascript/wire.js';
import type { GuestReport, Host } from './bridge.js';
import { NodeBuffer } from './buffer.js';
import { createConsole } from './console.js';
import { forgetCalls, nextTurn, queueCall, receiveTurn } from './crossing.js';
import { createHashes } from './hashes.js';
import { createIntl } from './intl.js';
import { createRequire } from './modules.js';
import { createRandom, forgetRandomState } from './random.js';
import { describeThrown } from './thrown.js';
import { createTimers, fireTimer } from './timers.js';
import { URL, URLSearchParams } from './url.js';
import { presentValue } from './value.js';

/** What a rewritten top-level `return` sets: see syntax/rewrite.ts. */
const exit: { taken?: boolean; value?: unknown } = {};

let host: Host;
let outcome: { value: unknown } | { thrown: unknown } | undefined;

export function install(given: Host): void {
  host = given;
  connect(host);
  sendCallsTo(queueCall);
  letToolResultsBeParsed();
  Decimal.set({ precision: 50, toExpNeg: -50, toExpPos: 50 });
  Error.stackTraceLimit = 30;

  const { random, crypto } = createRandom(host);
  Math.random = random;
  const globals = {
    ...{ bx, tools, task, Decimal, $bxExit: exit },
    ...{ Buffer: NodeBuffer, URL, URLSearchParams },
    crypto: { ...crypto, ...createHashes(host) },
    ...{ console: createConsole(host), Intl: createIntl(host), ...createTimers(host) },
  };
  for (const [name, value] of Object.entries(globals)) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
  Object.defineProperty(globalThis, '$bxRequire', { value: createRequire(host) });
  noteBuiltIns();
}

/** What the host may call. */
export const guest = {
  receiveRows,
  receiveReply,
  fireTimer,
  nextTurn,
  receiveTurn,

  /** Takes the promise of the cell's script. A value that is itself a promise is awaited. */
  follow(script: Promise<{ value: unknown }>, hasValue: boolean): void {
    script
      .then(({ value }) => (exit.taken ? exit.value : hasValue ? value : undefined))
      .then(
        (value) => (outcome = { value }),
        (thrown: unknown) => (outcome = { thrown }),
      );
  },

  hasSettled: (): boolean => !!outcome,

  /** Takes the reasons of rejections that nothing handled. Returns a GuestReport, as JSON. */
  finish(...unhandled: unknown[]): string {
    const report = { ...conclude(unhandled), artifacts: takeSaved() };
    outcome = exit.taken = exit.value = ChangeSet.current = undefined;
    forgetCalls();
    forgetCatalog();
    forgetRandomState();
    return encode(report);
  },
};
export type Guest = typeof guest;

function conclude(unhandled: unknown[]): Omit<GuestReport, 'artifacts'> {
  const stray = unhandled
    .map(describeThrown)
    .map((one) => ({ ...one, message: `Unhandled rejection: ${one.message}` }));
  for (const { message } of stray) host.print('stderr', `${message}\n`);

  const thrown = outcome && 'thrown' in outcome ? describeThrown(outcome.thrown) : stray[0];
  try {
    try {
      return thrown ? { thrown } : presentValue((outcome as { value: unknown }).value);
    } finally {
      storeSharedChanges();
    }
  } catch (error) {
    return { thrown: thrown ?? describeThrown(error) };
  }
}
