import type { CatalogView } from '@bx/contract';
import { Chip, Group, Input, NativeSelect, Stack } from '@mantine/core';
import { IconUserShield } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { useUrlState } from '../api/use-url-state.js';
import { useAgents } from '../catalog/directory.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty, Loaded } from '../ui/states.js';
import { OperationList } from './operation-list.js';
import { RoleRules } from './role-rules.js';

export default function AccessPage(): ReactNode {
  const { t } = useTranslation();
  const roles = useQuery({ queryKey: ['roles'], queryFn: () => client.roles() });
  const empty = (
    <Panel>
      <Empty icon={IconUserShield} title={t('access.noRoles')} hint={t('access.noRolesHint')} />
    </Panel>
  );
  return (
    <Page title={t('access.question')} lead={t('access.lead')}>
      <Loaded query={roles} empty={empty}>
        {(all) => <RoleAccess names={all.map(({ name }) => name)} />}
      </Loaded>
    </Page>
  );
}

function RoleAccess({ names }: { names: string[] }): ReactNode {
  const { t } = useTranslation();
  const agents = useAgents().data ?? [];
  const [{ role = names[0] ?? '', plus = '', agent }, change] = useUrlState([
    'role',
    'plus',
    'agent',
  ]);
  const others = names.filter((name) => name !== role);
  const added = others.filter((name) => plus.split(',').includes(name));
  const view: CatalogView = { role: [role, ...added].join(), agent };
  const query = useQuery({ queryKey: ['access', view], queryFn: () => client.access(view) });

  return (
    <>
      <Panel>
        <Group align="flex-start">
          <NativeSelect
            label={t('access.role')}
            value={role}
            onChange={({ target }) => change({ role: target.value, plus: undefined })}
            data={names}
          />
          <NativeSelect
            label={t('common.agent')}
            value={agent ?? ''}
            onChange={({ target }) => change({ agent: target.value })}
            data={[{ value: '', label: t('common.anyAgent') }, ...agents.map(({ name }) => name)]}
          />
          {others.length > 0 && (
            <Stack gap={0} flex="1 1 14rem" role="group" aria-labelledby="added-roles">
              <Input.Label labelElement="div" id="added-roles">
                {t('access.plus')}
              </Input.Label>
              <Group gap={6} mih={38}>
                <Chip.Group multiple value={added} onChange={(all) => change({ plus: all.join() })}>
                  {others.map((name) => (
                    <Chip key={name} value={name} radius="sm" variant="outline">
                      {name}
                    </Chip>
                  ))}
                </Chip.Group>
              </Group>
            </Stack>
          )}
        </Group>
      </Panel>
      <Loaded query={query}>
        {(access) => (
          <>
            <RoleRules access={access} />
            <OperationList view={view} counts={access.operations} />
          </>
        )}
      </Loaded>
    </>
  );
}
