import type { Grant } from '@bx/contract';
import { Text } from '@mantine/core';
import { IconUserCheck } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { useFormats } from '../locale/formats.js';
import { ConfirmButton } from '../ui/confirm-button.js';
import { type Column, DataTable } from '../ui/data-table.js';
import { Panel } from '../ui/panel.js';
import { Empty, Loaded } from '../ui/states.js';
import { Mono } from '../ui/text.js';

/** The systems that the viewer has let bx use under their own account. */
export function OwnGrants(): ReactNode {
  const { t } = useTranslation();
  const { time } = useFormats();
  const query = useQuery({ queryKey: ['grants'], queryFn: () => client.grants() });

  async function revoke(id: string): Promise<void> {
    await client.revokeGrant(id);
    await queries.invalidateQueries({ queryKey: ['grants'] });
  }
  const columns: Column<Grant>[] = [
    {
      title: t('grants.system'),
      grows: true,
      cell: ({ connector, scope, grantedAt }) => (
        <>
          {connector} <Mono>{scope}</Mono>
          <Text c="dimmed">
            {t('grants.since', { time: time(grantedAt, { dateStyle: 'medium' }) })}
          </Text>
        </>
      ),
    },
    {
      title: t('keys.action'),
      cell: ({ id, connector }) => (
        <ConfirmButton
          size="xs"
          label={t('grants.revoke')}
          question={t('grants.revokeQuestion', { connector })}
          color="red"
          act={() => revoke(id)}
        >
          <Text>{t('grants.revokeEffect')}</Text>
        </ConfirmButton>
      ),
    },
  ];
  const empty = (
    <Empty icon={IconUserCheck} title={t('grants.empty')} hint={t('grants.emptyHint')} />
  );

  return (
    <Panel flush title={t('grants.title')}>
      <Loaded query={query} empty={empty}>
        {(grants) => <DataTable label={t('grants.title')} rows={grants} columns={columns} />}
      </Loaded>
    </Panel>
  );
}
