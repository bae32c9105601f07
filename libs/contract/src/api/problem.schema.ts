import { z } from 'zod';

export const problemSchema = z.looseObject({
  title: z.string(),
  status: z.int(),
  code: z.string().describe('Stable; decide on this, not on the text'),
  detail: z.string(),
});
export type Problem = z.infer<typeof problemSchema>;
