import { Anchor, Group, Stack, Text, Title } from '@mantine/core';
import { IconChevronLeft } from '@tabler/icons-react';
import { type ReactNode, useEffect } from 'react';
import { Link } from 'react-router';

interface Props {
  title: string;
  /** Beside the title, such as a status. */
  badge?: ReactNode;
  lead?: ReactNode;
  back?: { to: string; label: string };
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, badge, lead, back, actions, children }: Props): ReactNode {
  useEffect(() => {
    document.title = `${title} · bx`;
  }, [title]);

  return (
    <Stack gap="lg">
      <Group justify="space-between" align="flex-end">
        <Stack gap={4} flex="1 1 18rem" miw={0}>
          {back && (
            <Anchor component={Link} to={back.to} w="fit-content" ml={-4}>
              <Group gap={2} component="span">
                <IconChevronLeft size={16} />
                {back.label}
              </Group>
            </Anchor>
          )}
          <Group gap="sm">
            <Title>{title}</Title>
            {badge}
          </Group>
          {lead && <Text c="dimmed">{lead}</Text>}
        </Stack>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children}
    </Stack>
  );
}
