import { BxError, messageOf } from '@bx/errors';
import { loggable, Platform } from '@bx/platform';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { AuthenticatedRequest } from './auth.guard.js';
import { sendProblem } from './problem.js';

/** The one place where errors become HTTP. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly platform: Platform) {}

  async catch(thrown: unknown, host: ArgumentsHost): Promise<void> {
    const request = host.switchToHttp().getRequest<AuthenticatedRequest>();
    const error = this.toKnown(thrown);
    if (error.code === 'forbidden') await this.recordDenial(request);
    sendProblem(host.switchToHttp().getResponse<FastifyReply>(), error);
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
    this.platform.log.error(loggable(error), 'A request failed unexpectedly');
    return new BxError('internal', 'The request failed unexpectedly. The log has the cause.');
  }

  private async recordDenial({
    identity,
    method,
    routeOptions,
  }: AuthenticatedRequest): Promise<void> {
    if (!identity) return;
    const detail = { route: `${method} ${routeOptions.url}` };
    await this.platform.audit
      .append(identity.caller, { kind: 'request.denied', outcome: 'denied', detail })
      .catch((error: unknown) =>
        this.platform.log.error(loggable(error), 'A denial was not recorded'),
      );
  }
}
