import { AuditLog } from '@bx/audit';
import { BxError, messageOf } from '@bx/contract';
import { RefusedUses } from '@bx/governance';
import { LiveConfig, loggable, Logger } from '@bx/runtime';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { challengeFor, isForMcp } from '../mcp/protected-resource.js';
import type { AuthenticatedRequest } from './auth.guard.js';
import { sendProblem } from './problem.js';

/** As it was declared, and so without anything that the caller wrote. */
export function routeOf({ method, routeOptions }: FastifyRequest): string {
  return `${method} ${routeOptions.url}`;
}

/** The one place where errors become HTTP. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(
    private readonly audit: AuditLog,
    private readonly log: Logger,
    private readonly refusedUses: RefusedUses,
    private readonly config: LiveConfig,
  ) {}

  async catch(thrown: unknown, host: ArgumentsHost): Promise<void> {
    const request = host.switchToHttp().getRequest<AuthenticatedRequest>();
    const error = this.toKnown(thrown);
    if (error.code === 'forbidden') await this.recordDenial(request);
    await this.refusedUses.note(error, { address: request.ip, route: routeOf(request) });
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    if (error.code === 'unauthorized' && isForMcp(request)) {
      void reply.header('www-authenticate', challengeFor(this.config.current, request));
    }
    sendProblem(reply, error);
  }

  private toKnown(error: unknown): BxError {
    if (error instanceof BxError) return error;
    const status =
      error instanceof HttpException
        ? error.getStatus()
        : (error as { statusCode?: number }).statusCode;
    if (status === 404)
      return new BxError('not_found', 'There is no such route. See /openapi.json.');
    if (status && status < 500) return new BxError('invalid_request', messageOf(error));
    this.log.error(loggable(error), 'A request failed unexpectedly');
    return new BxError('internal', 'The request failed unexpectedly. The log has the cause.');
  }

  private async recordDenial(request: AuthenticatedRequest): Promise<void> {
    const { identity } = request;
    if (!identity) return;
    const detail = { route: routeOf(request) };
    await this.audit
      .append(identity.caller, { kind: 'request.denied', outcome: 'denied', detail })
      .catch((error: unknown) => this.log.error(loggable(error), 'A denial was not recorded'));
  }
}
