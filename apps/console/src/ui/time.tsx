import { useForceUpdate, useInterval } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { useFormats } from '../locale/formats.js';

/** In the reader's own time zone, which the tooltip names. */
export function Time({ at }: { at: string }): ReactNode {
  const { time } = useFormats();
  return (
    <time
      dateTime={at}
      title={time(at, { dateStyle: 'full', timeStyle: 'long' })}
      style={{ whiteSpace: 'nowrap' }}
    >
      {time(at, { dateStyle: 'medium', timeStyle: 'medium' })}
    </time>
  );
}

export function FromNow({ at }: { at: string }): ReactNode {
  const { time, fromNow } = useFormats();
  useInterval(useForceUpdate(), 15_000, { autoInvoke: true });
  return (
    <time dateTime={at} title={time(at, { dateStyle: 'full', timeStyle: 'long' })}>
      {fromNow(at)}
    </time>
  );
}
