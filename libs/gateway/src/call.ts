import type { AuditLog } from '@bx/audit';
import type { Limits } from '@bx/config';
import type { Json } from '@bx/contract';
import type { calls, history, Journal } from '@bx/journal';
import type { Invocation } from '@bx/plugin';
import { CallTokens, Masker, type Rights, Tokenizer } from '@bx/policy';
import type { Keyring, Peer } from '@bx/runtime';
import type { CellIdentity, CellScope } from './cell-scope.js';
import type { Directory } from './directory.js';
import type { Approvers } from './writes/approvers.js';

/** What code asks for. Only `name` and `args` are of its choosing. */
export interface Request {
  cell: CellScope;
  peer: Peer;
  name: string;
  args: Json;
}

/** A request that the journal could not answer, with all that is known about it. */
export interface Call extends Request {
  directory: Directory;
  journal: Journal;
  audit: AuditLog;
  keyring: Keyring;
  approvers: Approvers;

  identity: CellIdentity;
  rights: Rights;
  limits: Limits;
  id: string;
  matchKey: string;
  occurrence: number;
  clock?: history.Clock;
  tokens: CallTokens;
  /** For a read: the record or list that it shows, if some write changes that. */
  recordKey?: string;
  /** For a read that shows predicted writes: the ids of those rows, if it is a list. */
  predictedIds?: string[];
  /** The past writes that this one takes back. */
  undoes?: string[];
  /** The write as an earlier attempt left it. */
  unfinished?: calls.CallRow;
}

/** A session's tokens stay the same through a rotation, or its joins would silently match nothing. */
export function tokensFor({ keyring, identity }: Pick<Call, 'keyring' | 'identity'>): CallTokens {
  return new CallTokens(new Tokenizer(keyring.pinnedTo(identity.keyringId), identity.tenant));
}

export function maskerFor({ rights, tokens }: Call): Masker {
  return new Masker(rights.masks, tokens);
}

/** A system is told of the person for whom a key acts, so that it applies that person's rights. */
export function senderOf({ identity }: Call): Pick<Invocation, 'tenant' | 'subject' | 'actor'> {
  const { tenant, subject, onBehalfOf } = identity;
  return onBehalfOf ? { tenant, subject: onBehalfOf, actor: subject } : { tenant, subject };
}
