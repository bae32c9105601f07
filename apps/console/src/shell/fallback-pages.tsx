import type { Me } from '@bx/contract';
import { Button, Container } from '@mantine/core';
import { IconLock, IconMapOff } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Link, Navigate, Outlet, useRouteError } from 'react-router';
import { useMe } from '../sign-in/me.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty, Problem } from '../ui/states.js';

/** Each person starts where their work is. */
export function Home(): ReactNode {
  const { can } = useMe();
  if (can.audit) return <Navigate replace to="/overview" />;
  return <Navigate replace to={can.approve ? '/approvals' : '/playground'} />;
}

/** The server refuses too. This spares the person a page of controls that cannot work. */
export function Requires({ right }: { right: Exclude<keyof Me['can'], 'approve'> }): ReactNode {
  const { t } = useTranslation();
  if (useMe().can[right]) return <Outlet />;
  return (
    <Page title={t('errors.forbidden')}>
      <Panel>
        <Empty icon={IconLock} title={t(`shell.needs.${right}`)} />
      </Panel>
    </Page>
  );
}

export function NotFound(): ReactNode {
  const { t } = useTranslation();
  const home = (
    <Button component={Link} to="/" variant="default">
      {t('shell.home')}
    </Button>
  );
  return (
    <Page title={t('errors.not_found')}>
      <Panel>
        <Empty icon={IconMapOff} title={t('shell.noSuchPage')} action={home} />
      </Panel>
    </Page>
  );
}

/** Reloading also cures the usual cause: an upgrade has replaced the scripts of a page. */
export function Crashed(): ReactNode {
  return (
    <Container size="sm" py="xl">
      <Problem error={useRouteError()} retry={() => location.reload()} />
    </Container>
  );
}
