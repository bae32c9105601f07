import { BxError } from './bx-error.js';

/** What can be wrong with one field of a request. A form words these for its own reader. */
export const ISSUE_CODES = {
  required: 'It is missing or empty',
  invalid: 'It has the wrong type or form',
  too_long: 'It has more than `limit` characters or items',
  too_short: 'It has fewer than `limit` characters or items',
  too_big: 'It is over `limit`',
  too_small: 'It is under `limit`',
  unknown: 'It names `value`, which does not exist',
  in_the_past: 'It must be a time in the future',
  not_in_code: "The script's code has no literal for the parameter `value`",
  several_values: "The script's code gives the parameter `value` several values",
  given_twice: 'It names `value` twice',
  no_code: 'The run ran no code',
  uses_subagents: 'The run relies on subagents',
  earlier_writes: "An earlier cell of the run's session made writes",
  unrepeated_writes: 'A failed cell of the run made writes that no later cell repeats',
};

export interface FieldIssue {
  /** Its path in the body or the query, such as `parameters.0.name`. */
  field: string;
  code: keyof typeof ISSUE_CODES;
  limit?: number;
  value?: string;
}

export function invalidField(issue: FieldIssue, message: string): BxError {
  return new BxError('invalid_request', message, { details: { issues: [issue] } });
}
