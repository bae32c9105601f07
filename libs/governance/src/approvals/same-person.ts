import type { Caller } from '@bx/policy';

/** The requester, or someone who has decided. */
interface Party {
  subject: string;
  onBehalfOf?: string | null;
  keyMadeBy?: string[];
}

/**
 * Whoever makes a key sees its secret, and so may be the one using it. Two keys with the same maker
 * count as two people by default, or nobody could hand out keys to a team.
 */
export function mayBeSamePerson({ subject, lineage }: Caller, other: Party): boolean {
  const { names = [subject], makers = [] } = lineage ?? {};
  const parties = other.onBehalfOf ? [other.subject, other.onBehalfOf] : [other.subject];
  const behindOther = [...parties, ...(other.keyMadeBy ?? [])];
  return (
    behindOther.some((name) => names.includes(name)) ||
    parties.some((name) => makers.includes(name))
  );
}
