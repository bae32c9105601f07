import type { Key } from '@bx/contract';
import { Button, Group, Text } from '@mantine/core';
import { IconKey, IconPlus } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { useMe } from '../sign-in/me.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { FormDialog } from '../ui/dialog.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty, Loaded } from '../ui/states.js';
import { Status, Tag } from '../ui/status.js';
import { Mono } from '../ui/text.js';
import { FromNow, Time } from '../ui/time.js';
import { NewKeyDialog } from './new-key-dialog.js';

export default function KeysPage(): ReactNode {
  const { t } = useTranslation();
  const { keyId } = useMe();
  const query = useQuery({ queryKey: ['keys'], queryFn: () => client.keys() });
  const [isCreating, setCreating] = useState(false);
  const [chosen, choose] = useState<Key>();

  const columns: Column<Key>[] = [
    {
      title: t('keys.subject'),
      cell: (key) => (
        <>
          <Group gap={8} wrap="nowrap">
            <Text span fw={500}>
              {key.subject}
            </Text>
            {key.id === keyId && <Tag color="blue">{t('keys.you')}</Tag>}
          </Group>
          <Marks of={key} />
        </>
      ),
    },
    {
      title: t('keys.roles'),
      grows: true,
      cell: ({ roles, attributes }) => (
        <Group gap={4}>
          {roles.map((role) => (
            <Tag key={role}>{role}</Tag>
          ))}
          {Object.entries(attributes).map(([name, value]) => (
            <Mono key={name}>{`${name}=${JSON.stringify(value)}`}</Mono>
          ))}
        </Group>
      ),
    },
    {
      title: t('keys.created'),
      cell: ({ createdAt, source, madeBy: [maker] }) => (
        <>
          <Time at={createdAt} />
          <Text size="xs" c="dimmed">
            {maker ? t('keys.madeBy', { subject: maker }) : t(`keys.sources.${source}`)}
          </Text>
        </>
      ),
    },
    {
      title: t('keys.expires'),
      cell: ({ expiresAt }) => (expiresAt ? <FromNow at={expiresAt} /> : t('keys.never')),
    },
    {
      title: t('keys.lastUsed'),
      cell: ({ lastUsedAt }) => (lastUsedAt ? <FromNow at={lastUsedAt} /> : t('keys.unused')),
    },
    { title: t('common.status'), cell: ({ status }) => <Status of={status} /> },
    {
      title: t('keys.action'),
      // A revoked key is gone for good, but a person can be let back in.
      cell: (key) =>
        (!key.revokedAt || key.source === 'oidc') && (
          <Button size="compact-sm" fz="xs" variant="default" onClick={() => choose(key)}>
            {t(`keys.${actionFor(key)}.action`)}
          </Button>
        ),
    },
  ];
  const create = (
    <Button leftSection={<IconPlus size={16} />} onClick={() => setCreating(true)}>
      {t('keys.create')}
    </Button>
  );

  return (
    <Page title={t('keys.title')} lead={t('keys.lead')} actions={create}>
      <Panel flush>
        <Loaded query={query} empty={<Empty icon={IconKey} title={t('keys.empty')} />}>
          {(keys) => <DataTable label={t('keys.title')} rows={keys} columns={columns} />}
        </Loaded>
      </Panel>
      {isCreating && <NewKeyDialog onClose={() => setCreating(false)} />}
      {chosen && <ChangeAccess entry={chosen} onClose={() => choose(undefined)} />}
    </Page>
  );
}

/** What tells a key from the others of its subject. */
function Marks({ of: { label, prefix } }: { of: Key }): ReactNode {
  return (
    <>
      {label && (
        <Text maw={280} truncate title={label}>
          {label}
        </Text>
      )}
      {prefix && (
        <Text c="dimmed">
          <Mono>{prefix}…</Mono>
        </Text>
      )}
    </>
  );
}

function actionFor({ revokedAt }: Key): 'revoke' | 'reinstate' {
  return revokedAt ? 'reinstate' : 'revoke';
}

function ChangeAccess({ entry, onClose }: { entry: Key; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const isMine = useMe().keyId === entry.id;
  const action = actionFor(entry);
  const change = useMutation({
    mutationFn: () =>
      action === 'revoke' ? client.revokeKey(entry.id) : client.reinstateKey(entry.id),
    onSuccess() {
      onClose();
      void queries.invalidateQueries({ queryKey: ['keys'] });
    },
  });

  return (
    <FormDialog
      title={t(`keys.${action}.question`, { subject: entry.subject })}
      submit={{
        label: t(`keys.${action}.action`),
        color: action === 'revoke' ? 'red' : undefined,
        run: change.mutate,
      }}
      state={change}
      onClose={onClose}
    >
      <div>
        <Marks of={entry} />
      </div>
      <Text>{t(`keys.${action}.effect`)}</Text>
      {isMine && <Text fw={600}>{t('keys.revokesYou')}</Text>}
    </FormDialog>
  );
}
