import { BxClient } from '@bx/client';
import { BxError } from '@bx/contract';

export interface Output {
  json?: boolean;
}

export interface Target extends Output {
  agent?: string;
  session?: string;
  dryRun?: boolean;
}

export function connect(): BxClient {
  const url = process.env.BX_URL || 'http://127.0.0.1:8080';
  const key = process.env.BX_API_KEY?.trim();
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new BxError('invalid_config', 'BX_URL must be an http:// or https:// address.');
  }
  if (!key) throw new BxError('invalid_config', 'Set BX_API_KEY to your API key.');
  return new BxClient(url, key);
}

export async function chooseAgent(client: BxClient, { agent, session }: Target): Promise<string> {
  if (agent) return agent;
  if (session) return (await client.getSession(session)).agent;
  if (process.env.BX_AGENT) return process.env.BX_AGENT;

  const names = (await client.agents()).map(({ name }) => name);
  if (names[0] && names.length === 1) return names[0];
  const known = names.join(', ') || 'the tenant has none';
  throw new BxError('unknown_agent', `Choose an agent with --agent: ${known}.`);
}
