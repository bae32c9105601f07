import type { Approval } from '@bx/contract';
import { Alert, Button, Text } from '@mantine/core';
import {
  type Icon,
  IconAlertTriangle,
  IconCheck,
  IconHourglass,
  IconSend,
} from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { useFormats } from '../locale/formats.js';
import { useTerm } from '../locale/use-term.js';
import { standingOf } from './standing.js';

const LOOKS = {
  sending: ['blue', IconSend],
  in_doubt: ['yellow', IconHourglass],
  waiting_approval: ['yellow', IconHourglass],
  applied: ['green', IconCheck],
  partly_applied: ['red', IconAlertTriangle],
  not_applied: ['red', IconAlertTriangle],
} satisfies Record<string, [color: string, icon: Icon]>;

/** What became of the writes that people let through. */
export function OutcomeNote({ request }: { request: Approval }): ReactNode {
  const { t } = useTranslation();
  const { count } = useFormats();
  const term = useTerm('status');
  const standing = standingOf(request) as keyof typeof LOOKS;
  if (request.status === 'pending' || !(standing in LOOKS)) return null;

  const [color, Picture] = LOOKS[standing];
  const counts = Object.entries(request.tally).map(
    ([status, writes]) => `${term(status) ?? status} × ${count(writes)}`,
  );
  return (
    <Alert color={color} role="note" icon={<Picture />} title={t(`approval.outcome.${standing}`)}>
      <Text>{counts.join(' · ')}</Text>
      {request.nextId && (
        <Button
          component={Link}
          to={`/approvals/${request.nextId}`}
          mt="xs"
          size="xs"
          variant="default"
        >
          {t('cell.openRequest')}
        </Button>
      )}
    </Alert>
  );
}
