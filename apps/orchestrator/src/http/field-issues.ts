import type { FieldIssue } from '@bx/contract';
import type { z } from 'zod';

const MAX_FIELD_CHARS = 200;

/** A zod issue as a code that a form can word. Parse with `reportInput`; values are never repeated. */
export function fieldIssueOf(issue: z.core.$ZodIssue): FieldIssue {
  const field = issue.path.map(String).join('.').slice(0, MAX_FIELD_CHARS);
  if (issue.input === undefined || issue.input === '') return { field, code: 'required' };
  const hasLength = typeof issue.input === 'string' || Array.isArray(issue.input);
  switch (issue.code) {
    case 'too_big':
      return { field, code: hasLength ? 'too_long' : 'too_big', limit: Number(issue.maximum) };
    case 'too_small':
      return { field, code: hasLength ? 'too_short' : 'too_small', limit: Number(issue.minimum) };
    default:
      return { field, code: 'invalid' };
  }
}
