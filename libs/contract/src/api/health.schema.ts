import { z } from 'zod';

export const readinessSchema = z.object({
  ok: z.boolean(),
  problems: z.array(z.string()),
  workers: z.array(
    z.object({
      driver: z.string(),
      limits: z.string().describe('cgroup-v2, cgroup-v1, or rlimits (with a watchdog)'),
    }),
  ),
});
export type Readiness = z.infer<typeof readinessSchema>;
