import { CODE_TOOL } from '../prompt.js';
import { blocksIn } from './code-blocks.js';

const CALLS_SOMETHING = /print\(|bx\.\w/;
const NAMES_THE_TOOL = new RegExp(
  `["']\\s*:\\s*["']${CODE_TOOL.name}["']|"${CODE_TOOL.name}"\\s*:`,
);
const TOOL_ARGUMENTS = /\{\s*"code"\s*:\s*"/;

/** Whether a reply that runs nothing holds Python, or a call of the tool written out as text. */
export function holdsStrayCode(reply: string): boolean {
  if (NAMES_THE_TOOL.test(reply)) return true;
  if (TOOL_ARGUMENTS.test(reply) && CALLS_SOMETHING.test(reply)) return true;
  return blocksIn(reply.split(/\r?\n/)).some(({ isPython, body }) =>
    isPython ? body.trim() : CALLS_SOMETHING.test(body),
  );
}
