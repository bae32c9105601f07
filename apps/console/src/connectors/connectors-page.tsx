import { IconPlugConnected } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { useMe } from '../sign-in/me.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty, Loaded } from '../ui/states.js';
import { ConnectorCard } from './connector-card.js';
import { OwnGrants } from './own-grants.js';

export default function ConnectorsPage(): ReactNode {
  const { t } = useTranslation();
  const { can } = useMe();
  return (
    <Page
      title={t('connectors.title')}
      lead={t(can.audit ? 'connectors.lead' : 'connectors.ownLead')}
    >
      {can.audit && <AllConnectors />}
      <OwnGrants />
    </Page>
  );
}

function AllConnectors(): ReactNode {
  const { t } = useTranslation();
  const query = useQuery({
    queryKey: ['connectors'],
    queryFn: () => client.connectors(),
    refetchInterval: 30_000,
  });
  const empty = (
    <Panel>
      <Empty
        icon={IconPlugConnected}
        title={t('connectors.empty')}
        hint={t('connectors.emptyHint')}
      />
    </Panel>
  );
  return (
    <Loaded query={query} empty={empty}>
      {(all) =>
        all.map((connector) => <ConnectorCard key={connector.name} connector={connector} />)
      }
    </Loaded>
  );
}
