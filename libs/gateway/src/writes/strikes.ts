// Writes that an approver has struck out of a request.

import { approvals } from '@bx/governance';
import { calls } from '@bx/journal';
import type { Sql } from '@bx/runtime';
import type { Call } from '../call.js';
import type { CallFailure } from '../failure.js';
import type { PreviewedWrite } from './preview.js';
import { marksOf } from './repeats.js';

/** Those of a cell, and of its run's other cells. */
export class Strikes {
  /** By id and by fingerprint. */
  private constructor(private readonly struck: Set<string | null>) {}

  /** Given `writes`, only as far as they bear on those. */
  static async of(sql: Sql, { identity }: Call, writes?: PreviewedWrite[]): Promise<Strikes> {
    const among = writes && {
      ids: writes.flatMap(({ planned }) => planned?.id ?? []),
      fingerprints: writes.flatMap((write) => (write.planned ? [] : marksOf(write).fingerprint)),
    };
    const rows = await calls.listStruck(sql, identity, among);
    return new Strikes(new Set(rows.flatMap(({ id, fingerprint }) => [id, fingerprint])));
  }

  /** It was planned and struck out, or a retry or a repair is making such a write again. */
  readonly cover = (write: PreviewedWrite): boolean =>
    this.struck.size > 0 && this.struck.has(write.planned?.id ?? marksOf(write).fingerprint);
}

/** What the code gets for a write that was struck out under one of these ids. */
export async function denialOf(
  { cell, identity, name }: Call,
  ids: (string | null | undefined)[],
): Promise<CallFailure> {
  const requests = await approvals.listOfCell(cell.sql, identity.cellId);
  const { subject = 'An approver', comment } =
    requests
      .flatMap(({ decisions }) => decisions)
      .find(({ struck }) => struck?.some((id) => ids.includes(id))) ?? {};
  const message = `${subject} struck out this ${name}, so it was not sent. Go on without it.${comment ? ` Their comment: ${comment}` : ''}`;
  return { code: 'denied', message, details: { struck: [0], comment } };
}
