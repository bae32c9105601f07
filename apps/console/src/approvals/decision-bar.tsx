import type { Approval, RecordedDecision } from '@bx/contract';
import { Alert, Button, Text, Textarea } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { FormDialog } from '../ui/dialog.js';
import classes from './approvals.module.css';

type Verdict = RecordedDecision['verdict'];

interface Props {
  request: Approval;
  /** The writes that an approval is to leave out. */
  strike: string[];
}

/** Two buttons, each confirmed in a dialog that says what follows and takes a comment. */
export function DecisionBar({ request, strike }: Props): ReactNode {
  const { t } = useTranslation();
  const [verdict, setVerdict] = useState<Verdict>();
  const { kind, viewer, changeCount } = request;
  if (!viewer?.mayApprove && !viewer?.mayReject) return null;

  const struck = countStruck({ request, strike });
  const isDoubt = kind === 'in_doubt';
  const [no, yes] = isDoubt
    ? (['resend', 'happened'] as const)
    : (['rejected', 'approved'] as const);
  return (
    <div className={classes.decide}>
      <Text c="dimmed" mr="auto" visibleFrom="xs">
        {isDoubt
          ? t('decision.settle')
          : struck > 0
            ? t('decision.coversSome', { struck, all: changeCount })
            : t('decision.covers', { count: changeCount })}
      </Text>
      <Button
        variant="default"
        disabled={isDoubt && !viewer.mayApprove}
        onClick={() => setVerdict(no)}
      >
        {t(`decision.${no}.action`)}
      </Button>
      <Button disabled={!viewer.mayApprove} onClick={() => setVerdict(yes)}>
        {t(`decision.${yes}.action`)}
      </Button>
      {verdict && (
        <Confirm
          request={request}
          strike={strike}
          verdict={verdict}
          onClose={() => setVerdict(undefined)}
        />
      )}
    </div>
  );
}

/** With those that other signers have struck out. */
function countStruck({ request, strike }: Props): number {
  const chosen = new Set(strike);
  return request.changes.filter(({ callId, struck }) => struck || chosen.has(callId)).length;
}

interface ConfirmProps extends Props {
  verdict: Verdict;
  onClose: () => void;
}

function Confirm({ request, strike, verdict, onClose }: ConfirmProps): ReactNode {
  const { id, changeCount } = request;
  const isApproval = verdict === 'approved';
  const struck = isApproval ? countStruck({ request, strike }) : 0;
  const { t } = useTranslation();
  const [words, setWords] = useState('');
  const decide = useMutation({
    mutationFn() {
      const comment = words.trim() || undefined;
      return verdict === 'happened' || verdict === 'resend'
        ? client.settle(id, { outcome: verdict, comment })
        : client.decide(id, {
            approve: isApproval,
            strike: isApproval ? strike : undefined,
            comment,
          });
    },
    onSuccess(decided) {
      onClose();
      queries.setQueryData(['approval', id], decided);
      void queries.invalidateQueries({ queryKey: ['approvals'] });
    },
  });
  const chosen = new Set(strike);
  const approved = request.changes.filter(
    (one) => isApproval && !one.struck && !chosen.has(one.callId),
  );
  const lasting = approved.filter(({ irreversible }) => irreversible).length;
  const doubted = approved.filter(({ doubts }) => doubts?.length).length;
  const isGrave = verdict === 'rejected' || verdict === 'resend';

  return (
    <FormDialog
      title={
        struck > 0
          ? t('decision.approveSome', { rest: changeCount - struck, all: changeCount })
          : t(`decision.${verdict}.question`, { count: changeCount })
      }
      submit={{
        label: t(`decision.${verdict}.action`),
        color: isGrave ? 'red' : undefined,
        run: decide.mutate,
      }}
      state={decide}
      onClose={onClose}
    >
      <Text>{t(`decision.${verdict}.effect`)}</Text>
      {struck > 0 && <Text>{t('decision.strikeEffect')}</Text>}
      {doubted + lasting > 0 && (
        <Alert color="yellow" role="note" py="xs">
          {doubted > 0 && <Text>{t('changes.concerns.doubted', { count: doubted })}</Text>}
          {lasting > 0 && <Text>{t('changes.concerns.irreversible', { count: lasting })}</Text>}
        </Alert>
      )}
      <Textarea
        data-autofocus
        label={t('decision.comment')}
        description={t('decision.commentHint')}
        rows={3}
        maxLength={2000}
        value={words}
        onChange={({ target }) => setWords(target.value)}
      />
    </FormDialog>
  );
}
