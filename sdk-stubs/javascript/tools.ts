// `tools.getOrders()`, for code that was written for LangChain's interpreter.

import { type Arguments, INSPECT, namespace, operation } from './operations.js';

const results = new WeakSet<object>();

export const tools = namespace(
  { [INSPECT]: () => '[tools: list them with await bx.search()]' },
  (name) => {
    const call = operation(name);
    const tool = async (args?: Arguments): Promise<unknown> => {
      const result = await call(args);
      if (typeof result === 'object' && result) results.add(result);
      return result;
    };
    return Object.assign(tool, call);
  },
);

/** There a tool answers with JSON text, so such code parses what is already parsed here. */
export function letToolResultsBeParsed(): void {
  const original = JSON.parse;
  JSON.parse = function parse(text, reviver): unknown {
    if (!results.has(text as unknown as object)) return original(text, reviver);
    return reviver ? original(JSON.stringify(text), reviver) : text;
  };
}
