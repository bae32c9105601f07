import { applyOverrides } from '@bx/catalog';
import type { McpConnectorConfig } from '@bx/config';
import type { Json, JsonObject } from '@bx/contract';
import {
  type Connector,
  type Invocation,
  type Operation,
  type Reply,
  UpstreamError,
  type WriteFacts,
} from '@bx/plugin';
import type { Tool } from '@modelcontextprotocol/client';
import { type ConnectorHost, ownInvocation } from '../connector-host.js';
import { Upstream } from '../http/upstream.js';
import { compileErrorRule } from '../protection/error-rule.js';
import { Guard } from '../protection/guard.js';
import { failureWithin } from '../write-replies.js';
import { HttpServer } from './http-server.js';
import { type ImportedTool, importTools } from './import-tools.js';
import type { McpServer } from './mcp-server.js';
import { readTool, type ToolAnswer } from './read-tool.js';
import { StdioServer } from './stdio-server.js';
import { toReply } from './tool-reply.js';

/** A tool that says this has lost touch with the system behind it, and knows no more than we do. */
const LOST_ON_THE_WAY =
  /timed? ?out|deadline|ECONNRESET|hang up|connection (reset|closed|aborted|lost)|bad gateway|(HTTP|status\D{0,8}) ?5\d\d/i;

/** An MCP server's tools, as they were when it was loaded. Each is a write unless config says not. */
export class McpConnector implements Connector {
  readonly operations: Operation[];
  readonly skipped: string[];
  /** MCP has no idempotency keys. */
  readonly resendWindowMs = 0;
  private readonly tools: Map<Operation, ImportedTool>;
  private readonly isError: (body: Json) => boolean;

  private constructor(
    private readonly config: McpConnectorConfig,
    private readonly guard: Guard,
    private readonly server: McpServer,
    tools: Tool[],
  ) {
    const { imported, skipped } = importTools(guard.name, tools, config);
    const shown = applyOverrides(guard.name, imported, config);
    this.tools = new Map(shown.map((tool) => [tool.operation, tool]));
    this.operations = [...this.tools.keys()];
    this.skipped = skipped;
    this.isError = compileErrorRule(config.errorWhen);
  }

  static async load(
    name: string,
    config: McpConnectorConfig,
    host?: ConnectorHost,
  ): Promise<McpConnector> {
    const guard = new Guard(name, config, host);
    // `errorWhen` judges a tool's result, not the message that carries it.
    const server = config.mcp.url
      ? new HttpServer(name, config.mcp.url, new Upstream(name, { ...config, errorWhen: '' }, host))
      : new StdioServer(config, guard);
    try {
      const { tools } = await server.request('read', ownInvocation(host), (client, options) =>
        client.listTools(undefined, options),
      );
      return new McpConnector(config, guard, server, tools);
    } catch (error) {
      await server.close();
      throw error;
    }
  }

  prepare(operation: Operation, args: JsonObject): (invocation: Invocation) => Promise<Reply> {
    const imported = this.tools.get(operation);
    if (!imported) throw new Error(`${operation.name} belongs to another connector`);
    const bound = imported.arguments.bind(operation, args);
    this.guard.checkRequestSize(Buffer.byteLength(JSON.stringify(bound)));
    const { paging } = imported.shape;
    const asList = {
      ...imported,
      shape: { ...imported.shape, returns: { list: true, fields: [] } },
    };
    return async (invocation) => {
      const call = (given: JsonObject, isList = false): Promise<ToolAnswer> =>
        this.call(isList ? asList : imported, given, invocation);
      return paging ? readTool(paging, bound, invocation.first, call) : (await call(bound)).reply;
    };
  }

  /** A tool does not say which record it changes, so all of its calls count as one place. */
  inspectWrite(_operation: Operation, args: JsonObject): WriteFacts {
    const content = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
    return { fields: args, content, readOnly: {}, path: '', setsState: false, applyTo: () => args };
  }

  placeOf(): undefined {
    return undefined;
  }

  lookupFor(): undefined {
    return undefined;
  }

  close(): Promise<void> {
    return this.server.close();
  }

  private async call(
    { operation, tool, shape }: ImportedTool,
    args: JsonObject,
    invocation: Invocation,
  ): Promise<ToolAnswer> {
    // Given the tool's definition, the SDK does not list the tools again and repeat the call.
    const toolDefinition = { ...tool, outputSchema: undefined };
    const result = await this.server.request(operation.effect, invocation, (client, options) =>
      client.callTool({ name: tool.name, arguments: args }, { ...options, toolDefinition }),
    );

    const reply = toReply(result, shape);
    const body = reply.kind === 'file' ? undefined : reply.value;
    const declared = operation.returns.fields.map(({ name }) => name);
    const failure =
      result.isError || this.isError(reply.value)
        ? { mayHaveActed: LOST_ON_THE_WAY.test(JSON.stringify(body ?? '')) }
        : operation.effect === 'write' && failureWithin(reply.value, args, declared);
    const cursor = result.nextCursor ?? result._meta?.nextCursor;
    if (!failure) return { reply, nextCursor: typeof cursor === 'string' ? cursor : undefined };
    throw new UpstreamError(`The ${this.guard.name} server reported that ${tool.name} failed`, {
      body,
      mayHaveActed: failure.mayHaveActed || this.config.mcp.errorsMayHaveActed,
    });
  }
}
