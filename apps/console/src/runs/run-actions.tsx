import type { Run } from '@bx/contract';
import { Button, Text } from '@mantine/core';
import {
  IconDeviceFloppy,
  IconFileCertificate,
  IconGitFork,
  IconMessage,
  IconPlayerStop,
} from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, useNavigate } from 'react-router';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { AuditButton } from '../audit/audit-button.js';
import { isOpen } from '../cells/progress.js';
import { useMe } from '../sign-in/me.js';
import { Dialog, FormDialog } from '../ui/dialog.js';
import { saveJson } from '../ui/save-file.js';
import { Problem } from '../ui/states.js';
import { UndoButton } from '../undo/undo-button.js';
import { SaveScriptDialog } from './save-script-dialog.js';

export function RunActions({ run }: { run: Run }): ReactNode {
  const { t } = useTranslation();
  const me = useMe();
  const navigate = useNavigate();
  const [isSaving, setSaving] = useState(false);

  const fork = useMutation({
    mutationFn() {
      const last = run.cells.findLast(({ status }) => status === 'succeeded');
      return client.forkSession(run.sessionId, last?.id);
    },
    onSuccess: ({ id }) => navigate(`/playground?session=${id}${run.dryRun ? '&dry=yes' : ''}`),
  });
  const receipt = useMutation({
    mutationFn: async () => saveJson(`receipt-${run.id}.json`, await client.receipt(run.id)),
  });
  const failed = [fork, receipt].find(({ error }) => error);

  const isMine = run.subject === me.subject;
  const hasEnded = !isOpen(run.status);
  const mayGoOn = isMine && hasEnded && !run.parent;
  const mayReuse = mayGoOn && run.cells.some(({ status }) => status === 'succeeded');

  return (
    <>
      <AuditButton filter={{ runId: run.id }} />
      {!hasEnded && (isMine || me.can.administer) && <CancelRun id={run.id} />}
      {hasEnded && (
        <UndoButton
          kind="run"
          id={run.id}
          subject={run.subject}
          changes={run.cells.flatMap(({ changes }) => changes)}
          hasSubagents={run.children.length > 0 && !run.dryRun}
        />
      )}
      {hasEnded && me.can.audit && !run.withheld && (
        <Button
          variant="default"
          leftSection={<IconFileCertificate size={16} />}
          loading={receipt.isPending}
          onClick={() => receipt.mutate()}
        >
          {t('run.receipt')}
        </Button>
      )}
      {mayReuse && (
        <Button
          variant="default"
          leftSection={<IconGitFork size={16} />}
          loading={fork.isPending}
          onClick={() => fork.mutate()}
        >
          {t('run.fork')}
        </Button>
      )}
      {mayReuse && run.status === 'succeeded' && !run.script && (
        <Button
          variant="default"
          leftSection={<IconDeviceFloppy size={16} />}
          onClick={() => setSaving(true)}
        >
          {t('script.title')}
        </Button>
      )}
      {mayGoOn && (
        <Button
          component={Link}
          to={`/playground?session=${run.sessionId}`}
          leftSection={<IconMessage size={16} />}
        >
          {t('run.followUp')}
        </Button>
      )}
      {isSaving && <SaveScriptDialog run={run} onClose={() => setSaving(false)} />}
      {failed && (
        <Dialog title={t(failed === fork ? 'run.fork' : 'run.receipt')} onClose={failed.reset}>
          <Problem error={failed.error} />
        </Dialog>
      )}
    </>
  );
}

export function CancelRun({ id }: { id: string }): ReactNode {
  const { t } = useTranslation();
  const [isAsking, setAsking] = useState(false);
  const cancel = useMutation({
    mutationFn: () => client.cancelRun(id),
    onSuccess(run) {
      setAsking(false);
      queries.setQueryData(['run', id], run);
    },
  });

  return (
    <>
      <Button
        variant="default"
        leftSection={<IconPlayerStop size={16} />}
        onClick={() => setAsking(true)}
      >
        {t('run.cancel')}
      </Button>
      {isAsking && (
        <FormDialog
          title={t('run.cancelQuestion')}
          submit={{ label: t('run.cancelYes'), color: 'red', run: cancel.mutate }}
          state={cancel}
          onClose={() => setAsking(false)}
        >
          <Text>{t('run.cancelWarning')}</Text>
        </FormDialog>
      )}
    </>
  );
}
