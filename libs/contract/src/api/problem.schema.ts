import { z } from 'zod';
import { ISSUE_CODES } from '../errors/field-issue.js';

const issueSchema = z.object({
  field: z.string().describe('Its path in the body or the query, such as `parameters.0.name`'),
  code: z.string().describe(
    Object.entries(ISSUE_CODES)
      .map(([code, meaning]) => `\`${code}\`: ${meaning}`)
      .join('. '),
  ),
  limit: z.number().optional(),
  value: z.string().optional(),
});

export const problemSchema = z.looseObject({
  title: z.string(),
  status: z.int(),
  code: z.string().describe('Stable; decide on this, not on the text'),
  detail: z.string(),
  issues: z.array(issueSchema).optional().describe('What is wrong with which field'),
});
export type Problem = z.infer<typeof problemSchema>;
