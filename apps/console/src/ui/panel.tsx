import { Box, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import classes from './panel.module.css';

interface Props {
  title?: ReactNode;
  aside?: ReactNode;
  /** For content that reaches the edges, such as a table. */
  flush?: boolean;
  children: ReactNode;
}

export function Panel({ title, aside, flush, children }: Props): ReactNode {
  return (
    <section className={classes.panel}>
      {title && (
        <div className={classes.heading}>
          <Title order={2}>{title}</Title>
          {aside}
        </div>
      )}
      <Box p={flush ? 0 : 'md'}>{children}</Box>
    </section>
  );
}

/** The main content, with a narrow column that moves below it on a small screen. */
export function Columns({ side, children }: { side: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className={classes.columns}>
      <div>{children}</div>
      <div>{side}</div>
    </div>
  );
}

/** Controls above a list, in a flush panel. */
export function Toolbar({ children }: { children: ReactNode }): ReactNode {
  return <div className={classes.toolbar}>{children}</div>;
}
