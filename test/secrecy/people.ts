import type { Random } from '../../apps/demo-erp/src/purchasing/seed/random.js';

/** How each marked field of the staff system is written. The digits are the person's id. */
const MARKS = {
  salary: /\b8120000(\d\d)\b/g,
  iban: /\bDE777777777700000000(\d\d)\b/gi,
  email: /\bperson(\d\d?)@example\.com/gi,
};
type Field = keyof typeof MARKS;

export const ROLES = {
  staff: { read: ['hr.*'], write: ['hr.*'] },
  regional: {
    read: ['hr.*'],
    write: ['hr.*'],
    rows: [{ operations: ['hr.get_people', 'hr.get_person'], where: 'region == user.region' }],
  },
  salary: { mask: { salary: 'redact' } },
  iban: { mask: { iban: 'token' } },
  email: { maskText: { email: 'redact' } },
};

export interface Person {
  subject: string;
  masked: Field[];
  region?: 'EU' | 'US';
}

/** One who sees everything, one with only a mask, one with only a region, and three at random. */
export function castPeople(random: Random): Person[] {
  const limits: Omit<Person, 'subject'>[] = [
    { masked: [] },
    { masked: ['salary'] },
    { masked: [], region: 'EU' },
    ...[1, 2, 3].map(() => ({
      masked: (['salary', 'iban', 'email'] as const).filter(() => random.pick([true, false])),
      region: random.pick([undefined, 'EU', 'US'] as const),
    })),
  ];
  return limits.map((limit, place) => ({ subject: `p${place}`, ...limit }));
}

/** Everyone asks, approves and audits, so only their masks and rows keep anything from them. */
export function rolesOf({ masked, region }: Person) {
  return [region ? 'regional' : 'staff', ...masked, 'approver', 'auditor'];
}

export function marksIn(text: string) {
  // An escape such as \n would join the word before a mark to it.
  const plain = text.replace(/\\+[nrt]/g, ' ');
  return Object.entries(MARKS).flatMap(([field, pattern]) =>
    [...plain.matchAll(pattern)].map(([text, id]) => ({
      field: field as Field,
      id: Number(id),
      text,
    })),
  );
}

export function isHiddenFrom({ masked, region }: Person, mark: { field: Field; id: number }) {
  return masked.includes(mark.field) || (!!region && region !== (mark.id % 2 ? 'EU' : 'US'));
}

/** The text, and whatever its runs of hex or base64 decode to. */
export function withDecodings(text: string) {
  const decoded = (pattern: RegExp, encoding: 'hex' | 'base64') =>
    (text.match(pattern) ?? []).map((run) => Buffer.from(run, encoding).toString('latin1'));
  const inner = [...decoded(/(?<=\\x)[\da-f]{18,}/g, 'hex'), ...decoded(/[\w+/-]{12,}/g, 'base64')];
  return [text, ...inner].join('\n');
}
