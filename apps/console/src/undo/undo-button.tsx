import type { Change } from '@bx/contract';
import { Alert, Text } from '@mantine/core';
import { IconArrowBackUp } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useNavigate } from 'react-router';
import { client } from '../api/client.js';
import { submitOnce } from '../api/submit-once.js';
import { useMe } from '../sign-in/me.js';
import { ConfirmButton } from '../ui/confirm-button.js';

interface Props {
  kind: 'run' | 'cell';
  id: string;
  /** Whose work it is. */
  subject: string | undefined;
  changes: Change[];
  /** Their writes are undone too, and are not among `changes`. */
  hasSubagents?: boolean;
  isSmall?: boolean;
}

export function wasMade({ status }: Change): boolean {
  return status === 'applied' || status === 'repeated';
}

/** For work that has ended. It is shown only to those who may undo it, and only if it wrote. */
export function UndoButton({
  kind,
  id,
  subject,
  changes,
  hasSubagents,
  isSmall,
}: Props): ReactNode {
  const { t } = useTranslation();
  const me = useMe();
  const navigate = useNavigate();
  const made = changes.filter(wasMade);
  const lasting = made.filter(({ irreversible }) => irreversible).length;
  if (subject !== me.subject && !me.can.administer) return null;
  if (made.length === 0 && !hasSubagents) return null;

  async function undo(): Promise<void> {
    const cell = await submitOnce({ undo: id }, (idempotencyKey) =>
      client[kind === 'run' ? 'undoRun' : 'undoCell'](id, { wait: false, idempotencyKey }),
    );
    await navigate(`/undo/${cell.id}`);
  }
  return (
    <ConfirmButton
      label={t(`undo.action.${kind}`)}
      question={t(`undo.question.${kind}`)}
      size={isSmall ? 'compact-xs' : undefined}
      leftSection={<IconArrowBackUp size={isSmall ? 12 : 16} />}
      color="red"
      act={undo}
    >
      <Text>{t('undo.effect')}</Text>
      {lasting > 0 && (
        <Alert color="yellow" role="note">
          {t('undo.lasting', { count: lasting })}
        </Alert>
      )}
    </ConfirmButton>
  );
}
