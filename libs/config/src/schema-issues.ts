import type { z } from 'zod';

export interface Issue {
  path: PropertyKey[];
  message: string;
}

const KINDS: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

/** Words a zod issue for people. Parse with `reportInput`; values are never repeated. */
export function describeIssue(issue: z.core.$ZodIssue): Issue[] {
  const { path } = issue;
  switch (issue.code) {
    case 'unrecognized_keys':
      return issue.keys.map((key) => ({ path: [...path, key], message: 'is not a known key' }));
    case 'invalid_type': {
      const kind = KINDS[issue.expected] ?? issue.expected;
      return [{ path, message: issue.input === undefined ? 'is required' : `must be ${kind}` }];
    }
    case 'invalid_value':
      return [{ path, message: `must be one of: ${issue.values.map(String).join(', ')}` }];
    case 'invalid_key':
      return issue.issues.map(({ message }) => ({ path, message }));
    default:
      return [{ path, message: issue.message.replace(/^(Too \w+|Invalid)/, 'is not valid. $1') }];
  }
}
