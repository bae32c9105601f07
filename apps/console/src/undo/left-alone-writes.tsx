import type { Change, LeftAlone } from '@bx/contract';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { ChangeList } from '../approvals/change-list.js';
import { Panel } from '../ui/panel.js';
import { Loaded } from '../ui/states.js';
import type { Target } from './undo-target.js';

/** The original writes that still stand, under the reason for each. */
export function LeftAloneWrites({
  writes,
  target,
}: {
  writes: LeftAlone[];
  target: Target;
}): ReactNode {
  const { t } = useTranslation();
  const query = useQuery({ queryKey: ['writes', target], queryFn: () => writesOf(target) });

  return (
    <Loaded query={query}>
      {(known) =>
        [...Map.groupBy(writes, ({ reason }) => reason)].map(([reason, alike]) => (
          <Panel
            key={reason}
            flush
            title={t('undo.leftAlone', { why: t(`undo.reasons.${reason}`) })}
          >
            <ChangeList changes={alike.map((write) => known.get(write.callId) ?? bare(write))} />
          </Panel>
        ))
      }
    </Loaded>
  );
}

async function writesOf({ kind, id }: Target): Promise<Map<string, Change>> {
  const cells = kind === 'run' ? (await client.getRun(id)).cells : [await client.getCell(id)];
  return new Map(cells.flatMap(({ changes }) => changes).map((one) => [one.callId, one]));
}

/** A subagent's write is in none of the target's own cells. */
function bare({ callId, operation, reason }: LeftAlone): Change {
  return {
    callId,
    operation,
    arguments: {},
    status: reason === 'in_doubt' ? 'sending' : 'applied',
  };
}
