import { Button } from '@mantine/core';
import { IconGitFork } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { useNavigate } from 'react-router';
import { client } from '../api/client.js';
import { Dialog } from '../ui/dialog.js';
import { Problem } from '../ui/states.js';

interface Props {
  sessionId: string;
  /** The fork starts after this cell, and not after the last. */
  cellId?: string;
  /** The rest of the playground's address. */
  view: string;
}

export function ForkButton({ sessionId, cellId, view }: Props): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const fork = useMutation({
    mutationFn: () => client.forkSession(sessionId, cellId),
    onSuccess: ({ id }) => navigate(`/playground?session=${id}${view}`),
  });
  const label = t(cellId ? 'sessions.forkHere' : 'run.fork');

  return (
    <>
      <Button
        variant="default"
        size={cellId ? 'compact-xs' : undefined}
        leftSection={<IconGitFork size={cellId ? 12 : 16} />}
        loading={fork.isPending}
        onClick={() => fork.mutate()}
      >
        {label}
      </Button>
      {fork.error && (
        <Dialog title={label} onClose={fork.reset}>
          <Problem error={fork.error} />
        </Dialog>
      )}
    </>
  );
}
