import { Badge } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTerm } from '../locale/use-term.js';

const WORDS_BY_COLOR = {
  green: ['succeeded', 'ok', 'applied', 'approved', 'happened', 'active'],
  red: ['failed', 'denied', 'rejected', 'revoked', 'not_applied', 'partly_applied'],
  yellow: ['waiting_approval', 'waiting_input', 'in_doubt', 'pending', 'approval', 'unanswered'],
  blue: ['running', 'sending', 'resend', 'unattended'],
};

/** The state of a run, a cell, a call, a write, a request or a key. */
export function Status({ of }: { of: string }): ReactNode {
  const term = useTerm('status');
  const [color = 'gray'] = Object.entries(WORDS_BY_COLOR).find(([, all]) => all.includes(of)) ?? [];
  return <Tag color={color}>{term(of) ?? of}</Tag>;
}

export function Tag({
  color = 'gray',
  children,
}: {
  color?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Badge
      component="span"
      variant="light"
      color={color}
      radius="sm"
      tt="none"
      fw={500}
      fz="xs"
      lts={0}
      px={7}
      miw="max-content"
    >
      {children}
    </Badge>
  );
}
