import { type Readiness, readinessSchema } from '@bx/api';
import { messageOf } from '@bx/errors';
import { Platform } from '@bx/platform';
import { workers } from '@bx/store';
import { Controller, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Endpoint } from '../http/endpoint.js';

@Controller()
export class HealthController {
  constructor(private readonly platform: Platform) {}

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
  })
  async getReadiness(@Res({ passthrough: true }) reply: FastifyReply): Promise<Readiness> {
    const problems: string[] = [];
    const note = (error: unknown): undefined => void problems.push(messageOf(error));
    const [live] = await Promise.all([
      workers.listLive(this.platform.db.shared).catch(note),
      this.platform.redis.ping().catch(note),
    ]);
    if (live?.length === 0) problems.push('No worker is running.');

    const ok = problems.length === 0;
    if (!ok) reply.status(503);
    return {
      ok,
      problems,
      workers: (live ?? []).map(({ driver, limits }) => ({ driver, limits })),
    };
  }
}
