import { Anchor, Stack } from '@mantine/core';
import type { InputRequest } from '@bx/contract';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import type { Pages } from '../api/use-pages.js';
import { OwnRequest } from '../cells/requests.js';
import { Panel } from '../ui/panel.js';
import { LoadMore, Problem } from '../ui/states.js';
import classes from './approvals.module.css';

/** What the reader's own runs and cells have asked them, to be answered in place. */
export function Questions({ pages }: { pages: Pages<InputRequest> }): ReactNode {
  const { t } = useTranslation();
  if (!pages.data?.length) return <Problem error={pages.error} retry={pages.refetch} />;
  return (
    <Panel flush title={t('approvals.questions')}>
      {pages.data.map((request) => (
        <Stack key={request.id} gap="xs" p="md" className={classes.question}>
          <OwnRequest request={request} />
          <Anchor component={Link} to={`/cells/${request.cellId}`} fz="xs" w="fit-content" py={4}>
            {t('approval.code')}
          </Anchor>
        </Stack>
      ))}
      <LoadMore pages={pages} />
    </Panel>
  );
}
