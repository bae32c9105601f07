import { agentNameSchema, BxError } from '@bx/contract';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { Controller, Header, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { Endpoint } from '../http/endpoint.js';
import { Input, type Request as ApiRequest } from '../http/input.decorator.js';
import { ELICITING_SESSION, showsForms, takeReply } from './elicitation.js';
import { createMcpServer } from './mcp-server.js';
import { tenantQuerySchema } from './protected-resource.js';
import { ToolServices, Workspace } from './workspace.js';

const NO_STREAM = {
  summary: 'There is no stream to open or end',
  isPublic: true,
  isUnlisted: true,
  status: 405,
};

interface Message {
  id?: unknown;
  method?: unknown;
  params?: { capabilities?: unknown } | null;
  result?: unknown;
}

@Controller()
export class McpController {
  constructor(private readonly services: ToolServices) {}

  @Endpoint({
    route: 'POST /mcp',
    summary: 'The Model Context Protocol, over Streamable HTTP',
    isUnlisted: true,
    query: z.strictObject({ agent: agentNameSchema.optional(), ...tenantQuerySchema.shape }),
    // One message: a batch would count as one request, however much it asked for.
    body: z.looseObject({}),
    returns: ['application/json', 'text/event-stream'],
  })
  async serveMcp(
    @Input() { caller, query, body, signal }: ApiRequest<object, { agent?: string }>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    assertOwnOrigin(reply.request);
    const workspace = new Workspace(this.services, caller, query.agent);
    const message = body as Message;
    if (!message.method && typeof message.id === 'string') {
      await takeReply(workspace, message.id, message.result);
    }
    if (message.method === 'initialize' && showsForms(message.params?.capabilities)) {
      void reply.header('mcp-session-id', ELICITING_SESSION);
    }
    const handler = createMcpHandler(() => createMcpServer(workspace), { maxSubscriptions: 0 });
    const response = await handler.fetch(toWebRequest(reply.request, signal), { parsedBody: body });
    void reply.send(response);
  }

  /** Clients of 2025-11-25 try these two, and take any answer but 405 for a failure. */
  @Endpoint({ route: 'GET /mcp', ...NO_STREAM })
  @Header('allow', 'POST')
  openMcpStream(): void {}

  @Endpoint({ route: 'DELETE /mcp', ...NO_STREAM })
  @Header('allow', 'POST')
  endMcpStream(): void {}
}

function assertOwnOrigin({ headers: { origin }, host }: FastifyRequest): void {
  if (origin === undefined || URL.parse(origin)?.host === host) return;
  throw new BxError('forbidden', 'A page of another site may not use /mcp.');
}

/** The SDK needs only the protocol's own headers: the body is read, and the caller is known. */
function toWebRequest(request: FastifyRequest, signal: AbortSignal): Request {
  const headers = new Headers({
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  });
  for (const [name, value] of Object.entries(request.headers)) {
    if (name.startsWith('mcp-')) headers.set(name, String(value));
  }
  return new Request('http://bx/mcp', { method: 'POST', headers, signal });
}
