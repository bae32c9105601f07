import type { ReactNode } from 'react';
import classes from './facts.module.css';

export type Fact = [label: string, value: ReactNode];

/** Labelled values. Those without a value are left out. */
export function Facts({ of }: { of: Fact[] }): ReactNode {
  const known = of.filter(([, value]) => Boolean(value) || value === 0);
  return (
    <dl className={classes.facts}>
      {known.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
