// What `import` and `require` give: see syntax/imports.ts.

import { Decimal } from 'decimal.js';
import { bx, tools } from '../../../sdk-stubs/javascript/index.js';
import { namespace } from '../../../sdk-stubs/javascript/operations.js';
import type { ModuleName } from '../advice.js';
import type { Host, Stream } from './bridge.js';
import { NodeBuffer } from './buffer.js';
import { format } from './console.js';
import { inspect } from './inspect.js';

/** Takes the globals as they are before any cell has replaced one. */
export function createRequire(host: Host): (name: ModuleName, asNamespace?: boolean) => object {
  const { crypto, performance, setTimeout, TextDecoder, TextEncoder, URL, URLSearchParams } =
    globalThis;
  const stream = (name: Stream): object => ({
    write: (text: unknown) => (host.print(name, String(text)), true),
  });
  // Importing it replaces the global of that name, which later cells call in the usual way.
  const wait = (first: unknown, ...rest: number[]): unknown =>
    typeof first === 'function'
      ? setTimeout(first as () => void, ...rest)
      : new Promise((resolve) => setTimeout(resolve, Number(first), rest[0]));

  const parts = {
    buffer: { Buffer: NodeBuffer },
    perf_hooks: { performance },
    process: { stdout: stream('stdout'), stderr: stream('stderr') },
    'timers/promises': { setTimeout: wait },
    url: { URL, URLSearchParams },
    util: { inspect, format: (...values: unknown[]) => format(values), TextDecoder, TextEncoder },
  };
  const whole = {
    bx: Object.create(bx, { bx: { value: bx }, tools: { value: tools } }) as object,
    crypto,
    'decimal.js': Object.defineProperty(Decimal, 'Decimal', { value: Decimal }),
  };

  return (name, asNamespace) => {
    const module =
      name in whole
        ? whole[name as keyof typeof whole]
        : partOf(name, parts[name as keyof typeof parts]);
    return asNamespace ? (Object.create(module, { default: { value: module } }) as object) : module;
  };
}

function partOf(module: string, members: object): object {
  return namespace(members, (name) => {
    throw new TypeError(`${module} has no ${name} here, only ${Object.keys(members).join(', ')}`);
  });
}
