import type { TenantConfig } from '@bx/config';
import { BxError, didYouMean } from '@bx/contract';

/** What code written for LangChain calls an agent like its own. */
const GENERAL_PURPOSE = 'general-purpose';

/** The agents to which one may hand a task. */
export function subagentsOf({ agents }: TenantConfig, parent: string): string[] {
  const rules = agents.get(parent)?.subagents;
  return rules?.enabled ? (rules.agents ?? [...agents.keys()]) : [];
}

/** A task that names no agent goes to the parent's own, or to the only one that it may use. */
export function chooseSubagent(
  tenant: TenantConfig,
  parent: string,
  wanted: string | null | undefined,
): string {
  const allowed = subagentsOf(tenant, parent);
  const [first] = allowed;
  if (!first) throw new BxError('denied', `The agent "${parent}" may not start subagents.`);
  const choices = `Use one of: ${allowed.join(', ')}.`;

  if (!wanted || (wanted === GENERAL_PURPOSE && !tenant.agents.has(wanted))) {
    if (allowed.includes(parent)) return parent;
    if (allowed.length === 1) return first;
    throw new BxError('invalid_arguments', `Name the agent for this task. ${choices}`);
  }
  if (allowed.includes(wanted)) return wanted;
  if (tenant.agents.has(wanted)) {
    throw new BxError('denied', `The agent "${parent}" may not start "${wanted}". ${choices}`);
  }
  const advice = didYouMean(wanted, allowed) || ` ${choices}`;
  throw new BxError('unknown_agent', `There is no agent "${wanted}".${advice}`);
}
