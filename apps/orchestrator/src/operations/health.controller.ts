import { BxError, messageOf, type Readiness, readinessSchema } from '@bx/contract';
import { workers } from '@bx/journal';
import { Database, holdsToken, Metrics, METRICS_MEDIA_TYPE, ReadinessChecks } from '@bx/runtime';
import { Controller, Headers, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Endpoint } from '../http/endpoint.js';

export const METRICS_TOKEN = Symbol('BX_METRICS_TOKEN');

@Controller()
export class HealthController {
  constructor(
    private readonly db: Database,
    private readonly checks: ReadinessChecks,
    private readonly metrics: Metrics,
    @Inject(METRICS_TOKEN) private readonly metricsToken: string,
  ) {}

  @Endpoint({
    route: 'GET /healthz',
    summary: 'Is this process alive?',
    isPublic: true,
    returns: z.object({ ok: z.literal(true) }),
  })
  getHealth(): { ok: true } {
    return { ok: true };
  }

  @Endpoint({
    route: 'GET /readyz',
    summary: 'Can cells run, and under which isolation? The same body comes with 503 if not',
    isPublic: true,
    returns: readinessSchema,
    otherStatus: 503,
  })
  async getReadiness(@Res({ passthrough: true }) reply: FastifyReply): Promise<Readiness> {
    const found = new Set<string>();
    const note = (error: unknown): undefined => void found.add(messageOf(error));
    const [live, ownProblems] = await Promise.all([
      workers.listLive(this.db.shared).catch(note),
      this.checks.problems(),
    ]);
    const problems = [...found.union(new Set(ownProblems))];
    if (live?.length === 0) problems.push('No worker is running.');

    const ok = problems.length === 0;
    if (!ok) reply.status(503);
    return {
      ok,
      problems,
      workers: (live ?? []).map(({ driver, limits }) => ({ driver, limits })),
    };
  }

  /** Every tenant can reach this port, so only the operator's token shows who the others are. */
  @Endpoint({
    route: 'GET /metrics',
    summary: 'Prometheus metrics: totals, or by tenant where BX_METRICS_TOKEN is set and sent',
    isPublic: true,
    returns: 'text/plain',
  })
  async getMetrics(
    @Res() reply: FastifyReply,
    @Headers('authorization') authorization?: string,
  ): Promise<void> {
    const { metricsToken, metrics } = this;
    if (metricsToken && !holdsToken(authorization, metricsToken)) {
      throw new BxError('unauthorized', 'Send BX_METRICS_TOKEN as "Authorization: Bearer TOKEN".');
    }
    const text = await (metricsToken ? metrics.whole() : metrics.anonymous());
    await reply.type(METRICS_MEDIA_TYPE).send(text);
  }
}
