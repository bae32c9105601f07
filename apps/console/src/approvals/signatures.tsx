import type { Approval } from '@bx/contract';
import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Facts } from '../ui/facts.js';
import { Panel } from '../ui/panel.js';
import { Status, Tag } from '../ui/status.js';
import { IdLink, Mono, Prose } from '../ui/text.js';
import { FromNow, Time } from '../ui/time.js';
import { signersOf } from './standing.js';

/** Who must decide and who has, above the request's details. */
export function Signatures({ request }: { request: Approval }): ReactNode {
  const { t } = useTranslation();
  const { requirements, decisions, runId, cellId, createdAt, expiresAt, status } = request;

  return (
    <>
      <Panel title={t('approval.decisions')}>
        <Stack gap="sm">
          {requirements.map((requirement, place) => {
            const { role, people, reason } = requirement;
            const given = Math.min(signersOf(request, requirement).length, people);
            return (
              <div key={place}>
                <Group justify="space-between" align="flex-start" gap="xs" wrap="nowrap">
                  <Text fw={500}>{t('approval.needs', { count: people, role })}</Text>
                  <Tag color={given === people ? 'green' : 'gray'}>
                    {t('approval.given', { given, needed: people })}
                  </Tag>
                </Group>
                <Text size="xs" c="dimmed">
                  {reason}
                </Text>
              </div>
            );
          })}
          {decisions.map(({ subject, verdict, comment, struck, at }, place) => (
            <Stack key={place} gap={4} pt="sm" style={{ borderTop: '1px solid var(--line)' }}>
              <Group justify="space-between" gap="xs">
                <Text fw={500}>{subject}</Text>
                <Status of={verdict} />
              </Group>
              {struck && <Text>{t('approval.struck', { count: struck.length })}</Text>}
              {comment && <Prose>{comment}</Prose>}
              <Text size="xs" c="dimmed">
                <Time at={at} />
              </Text>
            </Stack>
          ))}
        </Stack>
      </Panel>
      <Panel title={t('common.details')}>
        <Facts
          of={[
            [t('approval.asked'), <Time at={createdAt} />],
            [
              t('approval.expires'),
              status === 'pending' && expiresAt && <FromNow at={expiresAt} />,
            ],
            [t('common.run'), runId && <IdLink id={runId} to={`/runs/${runId}?cell=${cellId}`} />],
            // A system that takes idempotency keys knows the write by this id.
            [
              t('approval.callId'),
              request.kind === 'in_doubt' && <Mono>{request.changes[0]?.callId}</Mono>,
            ],
            [t('common.cell'), <IdLink id={cellId} to={`/cells/${cellId}`} />],
          ]}
        />
      </Panel>
    </>
  );
}
