import { Anchor, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { revealHidden } from './reveal-hidden.js';

/** A name from code or config: an operation, a field, an id. */
export function Mono({ children }: { children: ReactNode }): ReactNode {
  return <code style={{ fontSize: '0.8125rem' }}>{children}</code>;
}

/** What somebody wrote, with its line breaks. */
export function Prose({ children }: { children: string }): ReactNode {
  return (
    <Text dir="auto" style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
      {revealHidden(children)}
    </Text>
  );
}

export function IdLink({ to, id }: { to: string; id: string }): ReactNode {
  return (
    <Anchor component={Link} to={to} title={id}>
      <Mono>{id.slice(0, 8)}</Mono>
    </Anchor>
  );
}
