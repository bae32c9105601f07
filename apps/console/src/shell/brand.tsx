import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import logo from './logo.svg';

export function Brand(): ReactNode {
  return (
    <Group gap={8} wrap="nowrap">
      <img src={logo} alt="" width={26} height={26} />
      <Text span fz={19} fw={650} lts={-0.4}>
        bx
      </Text>
    </Group>
  );
}
