import { blocksIn } from './code-blocks.js';

const CALLS_SOMETHING = /print\(|console\.log\(|bx\.\w/;
const BARE_CALL = /^[ \t]*(?:\w+ = |await )?(?:print|console\.log|bx(?:\.\w+)+)\(/m;
const TOOL_ARGUMENTS = /\{\s*"code"\s*:\s*"/;

/** Whether a reply that runs nothing holds code, or a call of the tool written out as text. */
export function holdsStrayCode(reply: string, toolName: string): boolean {
  const namesTheTool = new RegExp(`["']\\s*:\\s*["']${toolName}["']|"${toolName}"\\s*:`);
  if (namesTheTool.test(reply) || BARE_CALL.test(reply)) return true;
  if (TOOL_ARGUMENTS.test(reply) && CALLS_SOMETHING.test(reply)) return true;
  return blocksIn(reply.split(/\r?\n/), 'python').some(({ language, body }) =>
    language ? body.trim() : CALLS_SOMETHING.test(body),
  );
}
