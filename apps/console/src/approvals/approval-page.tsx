import type { Approval } from '@bx/contract';
import { Alert, Group } from '@mantine/core';
import { IconHelpCircle, IconLock, IconSignature } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { useParams } from 'react-router';
import { client } from '../api/client.js';
import { AuditButton } from '../audit/audit-button.js';
import { CodeBlock } from '../ui/code-block.js';
import { Facts } from '../ui/facts.js';
import { Page } from '../ui/page.js';
import { Columns, Panel } from '../ui/panel.js';
import { Loaded } from '../ui/states.js';
import { Prose } from '../ui/text.js';
import { WithheldNote } from '../ui/withheld-note.js';
import { ChangeList } from './change-list.js';
import { DecisionBar } from './decision-bar.js';
import { OutcomeNote } from './outcome-note.js';
import { RehearsedOutputPanel } from './rehearsed-output.js';
import { RequestStatus } from './request-status.js';
import { requestTitle } from './request-title.js';
import { Signatures } from './signatures.js';
import { signersOf } from './standing.js';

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
      actions={known && <AuditButton filter={{ cellId: known.cellId }} />}
      badge={
        known && (
          <Group role="status" gap={6}>
            <RequestStatus request={known} />
          </Group>
        )
      }
    >
      <Loaded query={query}>{(request) => <Review key={id} request={request} />}</Loaded>
    </Page>
  );
}

/** Someone else may decide meanwhile, and then the writes go out. A long request is read less often. */
function refreshInterval(request?: Approval): number | false {
  if (!request) return false;
  const { status, tally, nextId, changeCount } = request;
  if (status === 'pending' || nextId) return 10_000 + 5 * changeCount;
  return (tally.pending ?? tally.sending) ? 1000 + 2 * changeCount : false;
}

function Review({ request }: { request: Approval }): ReactNode {
  const { t } = useTranslation();
  const { kind, status, viewer, changes, withheld } = request;
  const isWithheld = withheld?.parts.includes('code');
  const isPending = status === 'pending';
  const [chosen, setChosen] = useState<ReadonlySet<string>>(new Set());
  const mayStrike = isPending && kind === 'write' && viewer?.mayApprove && changes.length > 1;
  const signers = new Set(request.requirements.flatMap((one) => signersOf(request, one)));

  return (
    <>
      <OutcomeNote request={request} />
      {isPending && signers.size > 0 && (
        <Alert role="note" icon={<IconSignature />}>
          {t('approval.signedBy', { subjects: [...signers].join(', ') })}
        </Alert>
      )}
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
          <ChangeList
            changes={changes}
            striking={mayStrike ? { chosen, choose: setChosen } : undefined}
          />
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
