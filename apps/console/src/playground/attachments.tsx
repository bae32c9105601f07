import type * as api from '@bx/contract';
import { Alert, Button, FileButton, Group, Stack, Text } from '@mantine/core';
import { IconPaperclip } from '@tabler/icons-react';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { client } from '../api/client.js';
import { queries } from '../api/queries.js';
import { useFormats } from '../locale/formats.js';
import { Panel } from '../ui/panel.js';
import { Loaded, Problem } from '../ui/states.js';
import { Mono } from '../ui/text.js';
import { UPLOAD, type Workspace } from './use-workspace.js';

const MAX_FILE_BYTES: typeof api.MAX_FILE_BYTES = 25_000_000;

export function Attachments({ workspace }: { workspace: Workspace }): ReactNode {
  const { t } = useTranslation();
  const { bytes } = useFormats();
  const { sessionId, session } = workspace;
  const limit = bytes(MAX_FILE_BYTES);
  const resetPicker = useRef<() => void>(null);
  const [refused, setRefused] = useState<string>();

  const files = useQuery({
    queryKey: ['files', sessionId],
    queryFn: () => (sessionId ? client.files(sessionId) : []),
  });
  const upload = useMutation({
    mutationKey: UPLOAD,
    async mutationFn(picked: File[]) {
      // A browser that is refused in mid-upload reports only a broken connection.
      const large = picked.find(({ size }) => size > MAX_FILE_BYTES);
      setRefused(large?.name);
      if (large) return;

      const id = await workspace.open();
      for (const file of picked) await client.uploadFile(id, file.name, file);
    },
    onSettled() {
      resetPicker.current?.();
      return queries.invalidateQueries({ queryKey: ['files'] });
    },
  });

  return (
    <Panel title={t('run.files')}>
      <Stack gap="sm">
        <Loaded
          query={files}
          empty={<Text c="dimmed">{t('playground.filesHint', { limit })}</Text>}
        >
          {(all) =>
            all.map(({ path, size }) => (
              <Group
                key={path}
                justify="space-between"
                wrap="nowrap"
                style={{ overflowWrap: 'anywhere' }}
              >
                <Mono>{path}</Mono>
                <Text c="dimmed" textWrap="nowrap">
                  {bytes(size)}
                </Text>
              </Group>
            ))
          }
        </Loaded>
        {refused && <Alert color="red">{t('playground.tooLarge', { name: refused, limit })}</Alert>}
        <Problem error={upload.error} />
        <FileButton
          multiple
          resetRef={resetPicker}
          onChange={(picked) => picked.length > 0 && upload.mutate(picked)}
        >
          {(props) => (
            <Button
              {...props}
              variant="default"
              size="xs"
              leftSection={<IconPaperclip size={15} />}
              loading={upload.isPending}
              disabled={session?.status === 'ended'}
            >
              {t('playground.attach')}
            </Button>
          )}
        </FileButton>
      </Stack>
    </Panel>
  );
}
