import type { AuditExportQuery, AuditFilter } from '@bx/contract';
import { Button, Group, Loader, Menu, Stack, Text } from '@mantine/core';
import { IconChevronDown, IconDownload } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { Dialog } from '../ui/dialog.js';
import { saveResponse } from '../ui/save-file.js';
import { Problem } from '../ui/states.js';

type Format = AuditExportQuery['format'];

export function ExportMenu({ filter }: { filter: AuditFilter }): ReactNode {
  const { t } = useTranslation();
  const stop = useRef<AbortController>(undefined);
  const download = useMutation({
    async mutationFn(format: Format) {
      stop.current = new AbortController();
      const response = await client.exportAudit({ ...filter, format }, stop.current.signal);
      await saveResponse(`audit-${new Date().toJSON().slice(0, 10)}.${format}`, response);
    },
  });
  useEffect(() => () => stop.current?.abort(), []);

  function close(): void {
    stop.current?.abort();
    download.reset();
  }

  return (
    <>
      <Menu position="bottom-end" shadow="md" withinPortal={false}>
        <Menu.Target>
          <Button
            variant="default"
            leftSection={<IconDownload size={16} />}
            rightSection={<IconChevronDown size={14} />}
          >
            {t('audit.export')}
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>{t('audit.exportHint')}</Menu.Label>
          <Menu.Item onClick={() => download.mutate('csv')}>CSV</Menu.Item>
          <Menu.Item onClick={() => download.mutate('jsonl')}>JSON Lines</Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {(download.isPending || download.isError) && (
        <Dialog title={t('audit.export')} onClose={close}>
          <Stack>
            {download.isPending && (
              <Group role="status" gap="sm" wrap="nowrap">
                <Loader size="xs" />
                <Text>{t('audit.exporting')}</Text>
              </Group>
            )}
            <Problem error={download.error} retry={() => download.mutate(download.variables)} />
            <Button variant="default" ml="auto" onClick={close}>
              {t('common.cancel')}
            </Button>
          </Stack>
        </Dialog>
      )}
    </>
  );
}
