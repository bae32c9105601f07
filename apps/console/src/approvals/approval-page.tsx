import type { Approval } from '@bx/contract';
import { Alert, Group, Stack, Text } from '@mantine/core';
import { IconHelpCircle, IconLock } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { useParams } from 'react-router';
import { client } from '../api/client.js';
import { CodeBlock } from '../ui/code-block.js';
import { Facts } from '../ui/facts.js';
import { Page } from '../ui/page.js';
import { Columns, Panel } from '../ui/panel.js';
import { Loaded } from '../ui/states.js';
import { Status } from '../ui/status.js';
import { IdLink, Mono, Prose } from '../ui/text.js';
import { FromNow, Time } from '../ui/time.js';
import { WithheldNote } from '../ui/withheld-note.js';
import { ChangeList } from './change-list.js';
import { DecisionBar } from './decision-bar.js';
import { RehearsedOutputPanel } from './rehearsed-output.js';
import { requestTitle } from './request-title.js';

export default function ApprovalPage(): ReactNode {
  const { t } = useTranslation();
  const { id = '' } = useParams();
  const query = useQuery({
    queryKey: ['approval', id],
    queryFn: () => client.getApproval(id),
    refetchInterval: ({ state }) => refreshInterval(state.data),
  });
  const known = query.data;

  return (
    <Page
      title={t(known?.kind === 'in_doubt' ? 'approval.doubtTitle' : 'approval.title')}
      back={{ to: '/approvals', label: t('approvals.title') }}
      badge={
        known && (
          <Group role="status">
            <Status of={known.status} />
          </Group>
        )
      }
    >
      <Loaded query={query}>{(request) => <Review key={id} request={request} />}</Loaded>
    </Page>
  );
}

/** Someone else may decide meanwhile; and once approved, the writes go out one by one. */
function refreshInterval(request?: Approval): number | false {
  if (request?.status === 'pending') return 10_000;
  const isSending = request?.changes.some(({ status }) => ['pending', 'sending'].includes(status));
  return isSending ? 2000 : false;
}

function Review({ request }: { request: Approval }): ReactNode {
  const { t } = useTranslation();
  const { kind, status, viewer, changes, withheld } = request;
  const isWithheld = withheld?.parts.includes('code');
  const isPending = status === 'pending';
  const [chosen, setChosen] = useState<ReadonlySet<string>>(new Set());
  const mayStrike = isPending && kind === 'write' && viewer?.mayApprove && changes.length > 1;
  const toggle = (callId: string): void => setChosen(chosen.symmetricDifference(new Set([callId])));

  return (
    <>
      {isPending && kind === 'in_doubt' && (
        <Alert color="yellow" role="note" icon={<IconHelpCircle />}>
          {t('approval.doubt')}
        </Alert>
      )}
      {isPending && viewer?.obstacle && (
        <Alert role="note" icon={<IconLock />}>
          {t(`approval.obstacle.${viewer.obstacle}`, { fields: viewer.hiddenFields.join(', ') })}
        </Alert>
      )}
      {isPending && request.moreMayFollow && (
        <Alert role="note">{t('approval.moreMayFollow')}</Alert>
      )}
      <WithheldNote
        withheld={withheld}
        what={
          isWithheld ? 'request' : withheld?.parts.includes('output') ? 'rehearsal' : 'comments'
        }
      />
      <Columns side={<Signatures request={request} />}>
        <Panel title={requestTitle(request)}>
          <Facts
            of={[
              [t('approval.requester'), request.subject],
              [t('audit.filter.onBehalfOf'), request.onBehalfOf],
              [t('common.agent'), request.agent],
              [t('common.goal'), !isWithheld && request.goal && <Prose>{request.goal}</Prose>],
            ]}
          />
        </Panel>
        <Panel flush title={t('cell.writes', { count: request.changeCount })}>
          <ChangeList changes={changes} striking={mayStrike ? { chosen, toggle } : undefined} />
        </Panel>
        {request.output && <RehearsedOutputPanel output={request.output} />}
        {!isWithheld && (
          <Panel flush title={t('approval.code')}>
            <CodeBlock code={request.code} language={languageOf(request.code)} />
          </Panel>
        )}
      </Columns>
      {isPending && <DecisionBar request={request} strike={[...chosen]} />}
    </>
  );
}

/** A request does not name its cell's language, and only the colours depend on the guess. */
function languageOf(code: string): string {
  return /\b(?:const|let|await) /.test(code) ? 'typescript' : 'python';
}

function Signatures({ request }: { request: Approval }): ReactNode {
  const { t } = useTranslation();
  const { requirements, decisions, runId, cellId, createdAt, expiresAt, status } = request;

  return (
    <>
      <Panel title={t('approval.decisions')}>
        <Stack gap="sm">
          {requirements.map(({ role, people, reason }, place) => (
            <div key={place}>
              <Text fw={500}>{t('approval.needs', { count: people, role })}</Text>
              <Text size="xs" c="dimmed">
                {reason}
              </Text>
            </div>
          ))}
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
