import type { JsonObject, Tool } from '@bx/contract';
import type { Operation, WriteFacts } from '@bx/plugin';
import { ToolArguments } from '../mcp/tool-arguments.js';
import { describeJsonSchemas } from '../openapi/json-schema-operation.js';
import { argumentName } from '../openapi/operation-names.js';
import { type Defined, DefinedConnector } from '../plugin/defined.connector.js';

/** What code writes between `bx.` and a tool's name. */
export const SUPPLIED_CONNECTOR = 'app';

type Described = Pick<Defined, 'own' | 'operation' | 'arguments'>;

/** Throws if its parameters cannot be used. */
export function describeTool({ name, description, effect, parameters }: Tool): Described {
  const isOpen = !('properties' in parameters || '$ref' in parameters);
  const input = {
    ...(isOpen && { additionalProperties: true }),
    ...parameters,
    type: 'object' as const,
  };
  const described = describeJsonSchemas(input);
  const args = new ToolArguments(input, described.parameters);
  const operation: Operation = {
    name: `${SUPPLIED_CONNECTOR}.${name}`,
    effect,
    summary: description.trim().replace(/\s+/g, ' '),
    parameters: args.parameters,
    returns: described.returns,
    isSupplied: true,
  };
  return { own: name, operation, arguments: args };
}

/** Equal for `getRate` and `get_rate`, since each language spells a name in its own way. */
export function toolKey(name: string): string {
  return name.replaceAll('_', '').toLowerCase();
}

/** The tools that a caller supplied with its run. It sends nothing: the caller makes the calls. */
export class SuppliedConnector extends DefinedConnector {
  private readonly tools: Map<Operation, Defined>;

  constructor(tools: Tool[]) {
    const defined = tools.map((tool): Defined => ({
      ...describeTool(tool),
      prepare: () => () => Promise.reject(new Error('Only its caller can call a tool')),
    }));
    super(defined, { section: 'tools', volatile: [], close: () => undefined });
    this.tools = new Map(defined.map((one) => [one.operation, one]));
  }

  find(name: string): Operation | undefined {
    if (!name.startsWith(`${SUPPLIED_CONNECTOR}.`)) return undefined;
    return this.operations.find((operation) => toolKey(operation.name) === toolKey(name));
  }

  /** Checks the arguments, and returns the call under the caller's own names. */
  requestFor(operation: Operation, args: JsonObject): { name: string; arguments: JsonObject } {
    const tool = this.tools.get(operation) as Defined;
    return { name: tool.own, arguments: tool.arguments.bind(operation, asListed(operation, args)) };
  }

  override inspectWrite(operation: Operation, args: JsonObject): WriteFacts {
    return super.inspectWrite(operation, asListed(operation, args));
  }
}

/** A caller's own instructions will spell `dueDate` as its schema does, and not as `due_date`. */
function asListed({ parameters }: Operation, args: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(args).map(([given, value]) => {
      const listed = argumentName(given);
      const isFree = !Object.hasOwn(args, listed) && parameters.some(({ name }) => name === listed);
      return [isFree ? listed : given, value];
    }),
  );
}
